/* Step fields: arrays with a row for each of a sample's time steps.
 *
 * Where a sample's "next_obs/x" is its "obs/x" one step on, only its last row is stored. */
#ifndef PACK_STEPS_H
#define PACK_STEPS_H

#include "pack/cursor.h"

/* Reads some steps of a field, of a sample that has `length` of them. */
MUST_USE navpack_status steps_read(cursor *at, size_t id, uint64_t length, row_range steps,
                                   void *out, navpack_error *error);

#endif
