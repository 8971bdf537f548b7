/* The element types of arrays (dtypes): their sizes and names, and conversions between them. */
#ifndef BASE_DTYPE_H
#define BASE_DTYPE_H

#include "base/common.h"

/* Returns the size of one element in bytes. A string element is a pointer. */
size_t dtype_size(navpack_dtype dtype);

/* Returns NumPy's name for the type, such as "float32". */
const char *dtype_name(navpack_dtype dtype);

/* The inverse of dtype_name. Returns false for an unknown name. */
MUST_USE bool dtype_from_name(const char *name, navpack_dtype *out);

/* Returns element `index` of an array of numbers or bools, converted to a double. */
double dtype_read(const void *array, navpack_dtype dtype, size_t index);

/* Returns the narrowest type that can represent both types, as NumPy's promote_types does. A 64-bit
 * integer combined with a float, or uint64 combined with a signed integer, gives float64. */
navpack_dtype dtype_promote(navpack_dtype a, navpack_dtype b);

/* Returns whether the array has an integer of magnitude 2^53 or more, which a float64 may not
 * represent exactly. */
bool dtype_exceeds_float(const void *array, navpack_dtype dtype, size_t count);

/* Converts `count` elements to the type `to`, which must be a result of dtype_promote for `from`.
 * Returns false, and writes nothing, if a value might lose precision. */
MUST_USE bool dtype_widen(void *out, navpack_dtype to, const void *in, navpack_dtype from,
                          size_t count);

/* Convert to and from IEEE 754 half precision. Rounding is to nearest, with ties to even. */
uint16_t dtype_half_from_float(float number);
float dtype_half_to_float(uint16_t half);

#endif
