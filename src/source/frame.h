/* Puts a record's (x, y) points on the canvas. */
#ifndef SOURCE_FRAME_H
#define SOURCE_FRAME_H

#include "decode/value.h"
#include "raster/transform.h"

/* Where the canvas's edges lie in the record's units. */
typedef struct frame {
    double left, top, right, bottom;
} frame;

/* Both take [left, top, right, bottom]. */
MUST_USE navpack_status frame_make(const double edges[4], frame *out, navpack_error *error);
MUST_USE navpack_status frame_read(const value *bounds, frame *out, navpack_error *error);

static inline frame frame_of_pixels(int width, int height)
{
    return (frame){0, 0, width, height};
}

/* Turns points that path_read gave, with x as their row, into pixels. Returns the same change. */
transform frame_apply(const frame *edges, int size, point *points, size_t count);

/* A heading in degrees clockwise from an image's top, as an angle on the canvas. It leans with the
 * image where that is stretched, so that it still points along the path. */
float frame_heading(const frame *image_edges, double degrees);

#endif
