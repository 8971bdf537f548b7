/* Puts a record's (x, y) points on the canvas. */
#ifndef RASTER_MAP_BOUNDS_H
#define RASTER_MAP_BOUNDS_H

#include "codec/value.h"
#include "raster/affine.h"

/* Where the canvas's edges lie in the record's units. */
typedef struct map_bounds {
    double left, top, right, bottom;
} map_bounds;

/* Both take [left, top, right, bottom]. */
MUST_USE navpack_status map_bounds_make(const double edges[4], map_bounds *out,
                                        navpack_error *error);
MUST_USE navpack_status map_bounds_read(const value *bounds, map_bounds *out, navpack_error *error);

/* Turns points that path_read gave, with x as their row, into pixels. Returns the same change. */
affine map_bounds_apply(const map_bounds *edges, int size, point *points, size_t count);

/* A heading in degrees clockwise from an image's top, as an angle on the canvas. It leans with the
 * image where that is stretched, so that it still points along the path. */
float map_bounds_heading(const map_bounds *image_edges, double degrees);

#endif
