/* The segments' start headings, which come from "start_rot" in the annotation entries. */
#ifndef SOURCE_DRIF_HEADINGS_H
#define SOURCE_DRIF_HEADINGS_H

#include "source/drif/workspace.h"

/* Stores an entry's headings. Call this for the entries in file order. `env_id` is the entry's
 * id. */
MUST_USE navpack_status drif_keep_headings(drif_workspace *workspace, const char *split,
                                           int64_t env_id, const value *entry,
                                           navpack_error *error);

/* Returns a segment's heading in radians, or NULL if the annotations have no item for it. An item
 * that is null gives NaN. */
const float *drif_heading(const environment *env, const segment *part);

#endif
