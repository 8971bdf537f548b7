/* The eight ways to lay a square picture on itself. */
#ifndef RASTER_ORIENTATION_H
#define RASTER_ORIENTATION_H

#include "base/common.h"

/* First mirror left and right if `flipped`, then turn counterclockwise: NumPy's
 * rot90(flip(picture, 1), turns). Zeroed, it changes nothing. */
typedef struct orientation {
    int turns; /* 0 to 3 */
    bool flipped;
} orientation;

static inline bool orientation_is_identity(orientation change)
{
    return change.turns == 0 && !change.flipped;
}

/* The same change by axes: first swap row and column, then count each from its far end. */
typedef struct axis_change {
    bool swapped;
    bool reversed[2]; /* the new row; the new column */
} axis_change;

static inline axis_change orientation_axes(orientation change)
{
    const bool swapped = change.turns % 2;
    axis_change axes = {swapped, {change.turns == 1 || change.turns == 2, change.turns >= 2}};
    axes.reversed[!swapped] ^= change.flipped;
    return axes;
}

/* The pixel (row, column) moves to place origin + row * down + column * across. */
typedef struct pixel_walk {
    ptrdiff_t origin, down, across;
} pixel_walk;

static inline pixel_walk orientation_walk(orientation change, ptrdiff_t size)
{
    const axis_change axes = orientation_axes(change);
    const ptrdiff_t steps[2] = {axes.reversed[0] ? -size : size, axes.reversed[1] ? -1 : 1};
    return (pixel_walk){(axes.reversed[0] * size + axes.reversed[1]) * (size - 1),
                        steps[axes.swapped], steps[!axes.swapped]};
}

/* A mirroring undoes itself. */
static inline orientation orientation_inverse(orientation change)
{
    return change.flipped ? change : (orientation){(4 - change.turns) % 4, false};
}

#endif
