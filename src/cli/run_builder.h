/* Runs a build or a merge at the terminal, with a progress bar while it works and a summary at the
 * end. */
#ifndef CLI_RUN_BUILDER_H
#define CLI_RUN_BUILDER_H

#include "build/builder.h"

/* Sets the builder's options from a subcommand's arguments. */
typedef navpack_status (*builder_parser)(navpack_builder *builder, char **arguments,
                                         navpack_error *error);

/* Makes a builder, calls `parse` on it, and runs a merge if `merging` is set, or else a build. */
MUST_USE navpack_status run_builder(builder_parser parse, char **arguments, bool merging,
                                    navpack_error *error);

#endif
