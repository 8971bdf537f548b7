/* The eight orientations of a square picture: four rotations, each with or without mirroring. */
#ifndef RASTER_ORIENTATION_H
#define RASTER_ORIENTATION_H

#include "base/common.h"

/* Mirrors left and right if `flipped`, and then rotates counterclockwise by `turns` quarter turns.
 * In NumPy that is rot90(flip(picture, 1), turns). A zeroed struct changes nothing. */
typedef struct orientation {
    int turns; /* 0 to 3 */
    bool flipped;
} orientation;

static inline bool orientation_is_identity(orientation change)
{
    return change.turns == 0 && !change.flipped;
}

/* An orientation expressed by axes: first swap row and column if `swapped`, and then reverse each
 * axis whose `reversed` is set. */
typedef struct axis_change {
    bool swapped;
    bool reversed[2]; /* [0] is the row axis after the swap, and [1] the column axis */
} axis_change;

static inline axis_change orientation_axes(orientation change)
{
    const bool swapped = change.turns % 2;
    axis_change axes = {swapped, {change.turns == 1 || change.turns == 2, change.turns >= 2}};
    axes.reversed[!swapped] ^= change.flipped;
    return axes;
}

/* An orientation expressed as strides: pixel (row, column) moves to the row-major index origin +
 * row * down + column * across. */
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

/* Every mirrored orientation is its own inverse. */
static inline orientation orientation_inverse(orientation change)
{
    return change.flipped ? change : (orientation){(4 - change.turns) % 4, false};
}

#endif
