/* Converts a record's (x, y) points and heading to the canvas, using the record's "bounds". */
#ifndef RASTER_MAP_BOUNDS_H
#define RASTER_MAP_BOUNDS_H

#include "codec/value.h"
#include "raster/affine.h"

/* The positions of the canvas's edges, in the record's units. */
typedef struct map_bounds {
    double left, top, right, bottom;
} map_bounds;

/* Both take [left, top, right, bottom], and reject bounds that enclose no area. */
MUST_USE navpack_status map_bounds_make(const double edges[4], map_bounds *out,
                                        navpack_error *error);
MUST_USE navpack_status map_bounds_read(const value *bounds, map_bounds *out, navpack_error *error);

/* Converts points to canvas pixels in place, and returns the transform that it applied. On input
 * each point has x in `row` and y in `column`, as path_read returns it. */
affine map_bounds_apply(const map_bounds *edges, int size, point *points, size_t count);

/* Converts a heading in degrees clockwise from the image's top to an angle on the canvas. If the
 * image is stretched, the angle is adjusted so that it still points along the path. `image_edges`
 * is {0, 0, width, height}. */
float map_bounds_heading(const map_bounds *image_edges, double degrees);

#endif
