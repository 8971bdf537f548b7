#include "base/dtype.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {
    [NAVPACK_UINT8] = {"uint8", 1},
    [NAVPACK_INT8] = {"int8", 1},
    [NAVPACK_UINT16] = {"uint16", 2},
    [NAVPACK_INT16] = {"int16", 2},
    [NAVPACK_UINT32] = {"uint32", 4},
    [NAVPACK_INT32] = {"int32", 4},
    [NAVPACK_UINT64] = {"uint64", 8},
    [NAVPACK_INT64] = {"int64", 8},
    [NAVPACK_FLOAT16] = {"float16", 2},
    [NAVPACK_FLOAT32] = {"float32", 4},
    [NAVPACK_FLOAT64] = {"float64", 8},
    [NAVPACK_BOOL] = {"bool", 1},
    [NAVPACK_STRING] = {"str", sizeof(const char *)},
};

size_t dtype_size(navpack_dtype dtype)
{
    return dtypes[dtype].size;
}

const char *dtype_name(navpack_dtype dtype)
{
    return dtypes[dtype].name;
}

bool dtype_from_name(const char *name, navpack_dtype *out)
{
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        if (strcmp(name, dtypes[i].name) == 0) {
            *out = (navpack_dtype)i;
            return true;
        }
    }
    return false;
}

double dtype_read(const void *array, navpack_dtype dtype, size_t index)
{
    switch (dtype) {
    case NAVPACK_INT8: return ((const int8_t *)array)[index];
    case NAVPACK_UINT16: return ((const uint16_t *)array)[index];
    case NAVPACK_INT16: return ((const int16_t *)array)[index];
    case NAVPACK_UINT32: return ((const uint32_t *)array)[index];
    case NAVPACK_INT32: return ((const int32_t *)array)[index];
    case NAVPACK_UINT64: return (double)((const uint64_t *)array)[index];
    case NAVPACK_INT64: return (double)((const int64_t *)array)[index];
    case NAVPACK_FLOAT16: return dtype_half_to_float(((const uint16_t *)array)[index]);
    case NAVPACK_FLOAT32: return ((const float *)array)[index];
    case NAVPACK_FLOAT64: return ((const double *)array)[index];
    default: return ((const uint8_t *)array)[index];
    }
}

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_FRACTION_BITS = 10 };

uint16_t dtype_half_from_float(float number)
{
    const int sign = signbit(number) ? HALF_SIGN : 0;
    const float size = fabsf(number);
    if (isnan(number))
        return HALF_NAN;
    if (size >= 65520.0F)
        return (uint16_t)(sign | HALF_INFINITY);
    /* Subnormals share the smallest exponent, and a carry from rounding raises it by itself. */
    const int exponent = size < 0x1p-14F ? -14 : ilogbf(size);
    const int significand = (int)rintf(ldexpf(size, HALF_FRACTION_BITS - exponent));
    return (uint16_t)(sign | (((exponent + 14) << HALF_FRACTION_BITS) + significand));
}

float dtype_half_to_float(uint16_t half)
{
    const int exponent = (half & HALF_INFINITY) >> HALF_FRACTION_BITS;
    const int fraction = half & ((1 << HALF_FRACTION_BITS) - 1);
    float size;
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        size = ldexpf((float)fraction, -24);
    else
        size = ldexpf((float)(fraction + (1 << HALF_FRACTION_BITS)), exponent - 25);
    return half & HALF_SIGN ? -size : size;
}
