/* The build options that only DRIF workspaces take. */
#ifndef SOURCE_DRIF_OPTIONS_H
#define SOURCE_DRIF_OPTIONS_H

#include "base/option.h"
#include "source/drif/workspace.h"

extern const option drif_option_table[];

/* `own` is a drif_options. */
void drif_complete_options(void *own, const source_options *common);

#endif
