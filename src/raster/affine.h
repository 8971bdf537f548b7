/* From a corpus's own units to pixels of the canvas, and back. */
#ifndef RASTER_AFFINE_H
#define RASTER_AFFINE_H

#include <math.h>

#include "raster/point.h"

/* For a point (a, b) as the corpus wrote it, row = row[0] * a + row[1] * b + row[2]. */
typedef struct affine {
    double row[3];
    double column[3];
} affine;

static inline void affine_invert(const affine *map, point pixel, double out[2])
{
    const double down = pixel.row - map->row[2], across = pixel.column - map->column[2];
    const double determinant = map->row[0] * map->column[1] - map->row[1] * map->column[0];
    out[0] = (down * map->column[1] - across * map->row[1]) / determinant;
    out[1] = (across * map->row[0] - down * map->column[0]) / determinant;
}

/* An angle from above -pi up to pi. NaN stays NaN. */
static inline float wrap_angle(double radians)
{
    const float wrapped = (float)remainder(radians, 2 * M_PI);
    return wrapped <= (float)-M_PI ? (float)M_PI : wrapped;
}

#endif
