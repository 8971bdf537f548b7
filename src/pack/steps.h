/* Reads step fields, which are arrays with one row for each step of an episode.
 *
 * If a sample's "next_obs/x" equals its "obs/x" shifted by one step, the pack stores only the last
 * row of "next_obs/x". This module restores the other rows from "obs/x". */
#ifndef PACK_STEPS_H
#define PACK_STEPS_H

#include "pack/cursor.h"

/* Reads a range of episode steps of field `id` for the cursor's sample. `length` is the sample's
 * total number of steps, and `steps.first` counts from its first step. */
MUST_USE navpack_status steps_read(cursor *position, size_t id, uint64_t length, row_range steps,
                                   void *out, navpack_error *error);

#endif
