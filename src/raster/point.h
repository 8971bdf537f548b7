/* A place on the canvas. */
#ifndef RASTER_POINT_H
#define RASTER_POINT_H

#include <float.h>

#include "base/common.h"

/* In pixels of the canvas, not yet cut to whole numbers. */
typedef struct point {
    double row;
    double column;
} point;

/* Keeps a coordinate within float32, which is what batches give. */
static inline double point_saturate(long double coordinate)
{
    return (double)CLAMP(coordinate, -FLT_MAX, FLT_MAX);
}

#endif
