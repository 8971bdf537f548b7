/* The reference script shares its options, and its YAML files, with its trainer. A build accepts
 * the trainer's options and ignores them. */
#ifndef BUILD_TRAINER_OPTIONS_H
#define BUILD_TRAINER_OPTIONS_H

#include "build/options.h"

/* Ends with an option that has no name. */
extern const option trainer_option_table[];

#endif
