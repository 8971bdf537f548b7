/* Reads a record's "arrays": named numbers that belong to the sample as a whole, such as a
 * precomputed feature. */
#ifndef SOURCE_RECORDS_RECORD_ARRAYS_H
#define SOURCE_RECORDS_RECORD_ARRAYS_H

#include "base/arena.h"
#include "codec/value.h"
#include "source/sample.h"

/* Returns true if `item`, the value of "arrays", is an object of numbers or of lists of numbers. */
bool record_arrays_are_given(const value *item);

/* Adds the members of `item` to `set` as float64 arrays. Names them "arrays/NAME", as in the pack,
 * and does the same for the arrays that a program has already put in `set`. If
 * record_arrays_are_given is false for `item`, the key has another purpose, and `item` is
 * ignored. */
MUST_USE navpack_status record_arrays_read(const value *item, arena *memory, step_set *set,
                                           navpack_error *error);

#endif
