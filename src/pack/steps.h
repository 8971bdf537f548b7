/* Step fields: arrays with a row for each of a sample's time steps.
 *
 * Where a sample's "next_obs/x" is its "obs/x" one step on, only its last row is stored. */
#ifndef PACK_STEPS_H
#define PACK_STEPS_H

#include "pack/cursor.h"

#define OBSERVATION "obs"
#define NEXT_PREFIX "next_"

/* Whether a field's name is `group`, or starts with it and a slash. */
bool steps_in_group(const char *name, const char *group);

/* The name of the field that "next_obs/x" follows, within its own name; NULL for other fields. */
const char *steps_followed_name(const char *name);

/* How many steps the cursor's sample has. */
MUST_USE navpack_status steps_length(cursor *at, uint64_t *out, navpack_error *error);

/* Reads some steps of a field, of a sample that has `length` of them. */
MUST_USE navpack_status steps_read(cursor *at, size_t id, uint64_t length, row_range steps,
                                   void *out, navpack_error *error);

#endif
