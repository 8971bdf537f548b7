/* Runs a build or a merge at the terminal, and tells how it went. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "build/builder.h"

MUST_USE navpack_status summary_run(navpack_builder *builder, bool merging, navpack_error *error);

#endif
