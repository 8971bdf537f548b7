/* Decides whether a build may replace the pack in the output folder, and publishes the new one. */
#ifndef BUILD_PUBLISH_H
#define BUILD_PUBLISH_H

#include "build/run.h"

/* Fails if the output folder holds a pack that was built with different options, unless --overwrite
 * is set. This is called before the build starts, so that it fails early. */
MUST_USE navpack_status publish_check_options(build_run *run, navpack_error *error);

/* Publishes the staged data with this manifest. If the folder already holds a pack and --overwrite
 * is not set, nothing is published: an identical, intact pack sets the summary's `unchanged`, and
 * any other is an error. */
MUST_USE navpack_status publish(build_run *run, const char *staged, span manifest_text, digest id,
                                navpack_error *error);

#endif
