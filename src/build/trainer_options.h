/* The options of the reference trainer. The reference script shares its command line and YAML files
 * with that trainer, so a build accepts these options and ignores them. */
#ifndef BUILD_TRAINER_OPTIONS_H
#define BUILD_TRAINER_OPTIONS_H

#include "build/options.h"

/* The last row has no name. */
extern const option trainer_option_table[];

#endif
