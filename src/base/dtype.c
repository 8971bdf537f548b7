#include "base/dtype.h"

#include <assert.h>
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

static bool is_float(navpack_dtype dtype)
{
    return dtype >= NAVPACK_FLOAT16 && dtype <= NAVPACK_FLOAT64;
}

/* This relies on the order of navpack_dtype, in which unsigned and signed integers alternate. */
static bool is_signed(navpack_dtype dtype)
{
    return dtype <= NAVPACK_INT64 && dtype % 2 == 1;
}

/* Returns whether the type `wide` can represent every value of the type `narrow`. */
static bool can_represent(navpack_dtype wide, navpack_dtype narrow)
{
    if (wide == narrow || narrow == NAVPACK_BOOL)
        return true;
    if (dtype_size(wide) <= dtype_size(narrow))
        return false;
    return is_float(wide) || (!is_float(narrow) && (is_signed(wide) || !is_signed(narrow)));
}

navpack_dtype dtype_promote(navpack_dtype a, navpack_dtype b)
{
    if (a == b)
        return a;
    navpack_dtype wide = NAVPACK_UINT8;
    while (wide < NAVPACK_FLOAT64 && !(can_represent(wide, a) && can_represent(wide, b)))
        wide++;
    return wide;
}

bool dtype_exceeds_float(const void *array, navpack_dtype dtype, size_t count)
{
    for (size_t i = 0; i < count && (dtype == NAVPACK_INT64 || dtype == NAVPACK_UINT64); i++) {
        if (fabs(dtype_read(array, dtype, i)) >= 0x1p53)
            return true;
    }
    return false;
}

static void write_element(void *array, navpack_dtype dtype, size_t index, double number)
{
    if (dtype == NAVPACK_FLOAT64) {
        ((double *)array)[index] = number;
    } else if (dtype == NAVPACK_FLOAT32) {
        ((float *)array)[index] = (float)number;
    } else if (dtype == NAVPACK_FLOAT16) {
        ((uint16_t *)array)[index] = dtype_half_from_float((float)number);
    } else {
        const int64_t whole = (int64_t)number;
        memcpy((char *)array + index * dtype_size(dtype), &whole, dtype_size(dtype));
    }
}

bool dtype_widen(void *out, navpack_dtype to, const void *in, navpack_dtype from, size_t count)
{
    assert(dtype_promote(from, to) == to);
    if (from == to) {
        memcpy(out, in, count * dtype_size(to));
        return true;
    }
    if (dtype_exceeds_float(in, from, count))
        return false;
    for (size_t i = 0; i < count; i++)
        write_element(out, to, i, dtype_read(in, from, i));
    return true;
}

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_FRACTION_BITS = 10 };

uint16_t dtype_half_from_float(float number)
{
    const int sign = signbit(number) ? HALF_SIGN : 0;
    const float magnitude = fabsf(number);
    if (isnan(number))
        return HALF_NAN;
    if (magnitude >= 65520.0F)
        return (uint16_t)(sign | HALF_INFINITY);
    /* Subnormal numbers use the smallest exponent, -14. The significand is added to the exponent
     * field, so a carry from rounding increments the exponent correctly. */
    const int exponent = magnitude < 0x1p-14F ? -14 : ilogbf(magnitude);
    const int significand = (int)rintf(ldexpf(magnitude, HALF_FRACTION_BITS - exponent));
    return (uint16_t)(sign | (((exponent + 14) << HALF_FRACTION_BITS) + significand));
}

float dtype_half_to_float(uint16_t half)
{
    const int exponent = (half & HALF_INFINITY) >> HALF_FRACTION_BITS;
    const int fraction = half & ((1 << HALF_FRACTION_BITS) - 1);
    float magnitude;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexpf((float)fraction, -24);
    else
        magnitude = ldexpf((float)(fraction + (1 << HALF_FRACTION_BITS)), exponent - 25);
    return half & HALF_SIGN ? -magnitude : magnitude;
}
