/* A record's "arrays": numbers of its own, such as a precomputed feature. */
#ifndef SOURCE_RECORDS_RECORD_ARRAYS_H
#define SOURCE_RECORDS_RECORD_ARRAYS_H

#include "base/arena.h"
#include "codec/value.h"
#include "source/sample.h"

/* Whether the value of "arrays" is an object of numbers or lists of them. */
bool record_arrays_are_given(const value *item);

/* Adds the members of `item` to the set, as float64, and names all of the set's own arrays as a
 * pack does. Anything but an object of numbers or lists of them is some other key of that name, and
 * is passed over. */
MUST_USE navpack_status record_arrays_read(const value *item, arena *memory, step_set *set,
                                           navpack_error *error);

#endif
