/* Element types. */
#ifndef BASE_DTYPE_H
#define BASE_DTYPE_H

#include "base/common.h"

size_t dtype_size(navpack_dtype dtype);

/* NumPy's name for the type, such as "float32". */
const char *dtype_name(navpack_dtype dtype);
MUST_USE bool dtype_from_name(const char *name, navpack_dtype *out);

/* Element `index` of an array of numbers or bools. */
double dtype_read(const void *array, navpack_dtype dtype, size_t index);

/* The narrowest type that has room for both, as NumPy's promote_types gives it. For a 64-bit
 * integer beside a float or an integer of the other sign, that is float64. */
navpack_dtype dtype_promote(navpack_dtype a, navpack_dtype b);

/* Whether an array has an integer so large that a float64 may not hold it. */
bool dtype_exceeds_float(const void *array, navpack_dtype dtype, size_t count);

/* Converts to a type that dtype_promote gave. False, with nothing written, if that loses a value.
 */
MUST_USE bool dtype_widen(void *out, navpack_dtype to, const void *in, navpack_dtype from,
                          size_t count);

/* IEEE 754 half precision, rounding to nearest even. */
uint16_t dtype_half_from_float(float number);
float dtype_half_to_float(uint16_t half);

#endif
