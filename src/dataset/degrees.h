/* Recognises a pack whose units are degrees, where a length has no fixed meaning on the ground. */
#ifndef DATASET_DEGREES_H
#define DATASET_DEGREES_H

#include "raster/affine.h"

/* Whether a sample's transform seems to start from longitude and latitude. `size` is the canvas's
 * side in pixels. Such a map lies within the range of degrees, and is tiny compared with its
 * distance from the origin. A map in metres or pixels is rarely both. */
static inline bool affine_is_from_degrees(const affine *to_pixels, int size)
{
    double corner[2], opposite[2];
    affine_apply_inverse(to_pixels, (point){0, 0}, corner);
    affine_apply_inverse(to_pixels, (point){size, size}, opposite);
    const double a = fabs(corner[0]), b = fabs(corner[1]);
    const double side = hypot(opposite[0] - corner[0], opposite[1] - corner[1]) / M_SQRT2;
    return fmax(a, b) <= 180 && fmin(a, b) <= 90 && side < 1 && hypot(a, b) > 40 * side;
}

#endif
