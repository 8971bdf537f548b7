/* Runs a build or a merge at the terminal: its arguments, its progress bar and its summary. */
#ifndef CLI_RUN_BUILDER_H
#define CLI_RUN_BUILDER_H

#include "build/builder.h"

typedef navpack_status (*builder_parser)(navpack_builder *builder, char **arguments,
                                         navpack_error *error);

MUST_USE navpack_status run_builder(builder_parser parse, char **arguments, bool merging,
                                    navpack_error *error);

#endif
