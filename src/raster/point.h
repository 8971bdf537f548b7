/* A position on the canvas, the square image that a sample's map, mask and points share. */
#ifndef RASTER_POINT_H
#define RASTER_POINT_H

#include <float.h>

#include "base/common.h"

/* In pixels, with fractions. */
typedef struct point {
    double row;
    double column;
} point;

/* Clamps a coordinate to the range of float32, the type that batches use for points. */
static inline double point_saturate(long double coordinate)
{
    return (double)CLAMP(coordinate, -FLT_MAX, FLT_MAX);
}

#endif
