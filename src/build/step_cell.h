/* A sample's step arrays as one cell of the spool. */
#ifndef BUILD_STEP_CELL_H
#define BUILD_STEP_CELL_H

#include "source/sample.h"

/* Replaces `cell` with the arrays, ordered by name. An array that repeats another one step on keeps
 * only its last row. */
MUST_USE navpack_status step_cell_write(const step_set *steps, buffer *cell, navpack_error *error);

/* Takes the next array off the front of a cell. False at its end. */
bool step_cell_next(span *cell, const field **form, span *bytes);

#endif
