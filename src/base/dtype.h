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

/* IEEE 754 half precision, rounding to nearest even. */
uint16_t dtype_half_from_float(float number);
float dtype_half_to_float(uint16_t half);

#endif
