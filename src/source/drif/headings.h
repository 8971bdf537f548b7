/* Start headings, which stand in the annotation entries. */
#ifndef SOURCE_DRIF_HEADINGS_H
#define SOURCE_DRIF_HEADINGS_H

#include "source/drif/workspace.h"

/* Takes each entry in its turn. `number` is its id. */
MUST_USE navpack_status drif_keep_headings(drif_workspace *workspace, const char *split,
                                           int64_t number, const value *entry,
                                           navpack_error *error);

/* NULL if the annotations give none. */
const float *drif_heading(const environment *env, const segment *part);

#endif
