/* Makes segments from a rollout, which records the steps that a drone took in one environment. */
#ifndef SOURCE_DRIF_ROLLOUT_H
#define SOURCE_DRIF_ROLLOUT_H

#include "source/drif/workspace.h"

/* Appends the segments of a rollout file, a pickle or JSON, to `env`. Errors start with the file's
 * path. */
MUST_USE navpack_status drif_read_rollout(environment *env, const char *path, navpack_error *error);

#endif
