/* An oracle for float16. */
#ifndef SUPPORT_HALF_H
#define SUPPORT_HALF_H

#include <math.h>
#include <stdint.h>

/* The bits of the float16 nearest to `number`, which is 0 or within float16's normal range. */
static inline uint16_t nearest_half(float number)
{
    int exponent;
    const long significand = lrintf(frexpf(number, &exponent) * 2048);
    return number == 0 ? 0 : (uint16_t)((exponent + 13L) * 1024 + significand);
}

#endif
