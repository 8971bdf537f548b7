/* The build options that only DRIF workspaces take. */
#ifndef SOURCE_DRIF_OPTIONS_H
#define SOURCE_DRIF_OPTIONS_H

#include "base/option.h"
#include "source/drif/workspace.h"

extern const option drif_option_table[];

/* `own` is a drif_options. */
void drif_complete_options(void *own, const source_options *common);

/* The default scale is the reference's, which draws paths 8% smaller than DRIF does. */
void drif_suggest_scale(source *corpus);

void drif_advise_on_units(double most, const source_options *common, buffer *out);

#endif
