/* Start headings. They stand in the annotation entries, and a rollout may hold the segments of
 * several entries, so all entries are looked through when the workspace opens. */
#ifndef SOURCE_DRIF_HEADINGS_H
#define SOURCE_DRIF_HEADINGS_H

#include "source/drif/workspace.h"

MUST_USE navpack_status drif_index_headings(source *corpus, navpack_error *error);

/* Appends a float for each instruction of an entry; with no `out`, only checks them. */
MUST_USE navpack_status drif_read_headings(const value *entry, buffer *out, navpack_error *error);

/* NULL if the annotations give none. */
const float *drif_heading(const environment *env, const segment *part);

#endif
