/* Decides whether a build may replace what OUT holds, and then does so. */
#ifndef BUILD_PUBLISH_H
#define BUILD_PUBLISH_H

#include "build/run.h"

/* Refuses at once to build over a pack that has other options, unless --overwrite is set. */
MUST_USE navpack_status publish_check_options(build_run *run, navpack_error *error);

/* Publishes the staged data under this manifest, or finds that OUT already holds the same. */
MUST_USE navpack_status publish(build_run *run, const char *staged, span manifest_text, digest id,
                                navpack_error *error);

#endif
