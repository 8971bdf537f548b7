/* Runs a build or a merge at the terminal, and tells how it went. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "build/builder.h"

typedef navpack_status (*builder_parser)(navpack_builder *builder, char **arguments,
                                         navpack_error *error);

MUST_USE navpack_status summary_run(builder_parser parse, char **arguments, bool merging,
                                    navpack_error *error);

#endif
