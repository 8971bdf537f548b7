/* A frame is the rectangle of ground that a sample's map and layers cover. It determines how the
 * sample's points convert to pixels of the canvas. */
#ifndef RASTER_FRAME_H
#define RASTER_FRAME_H

#include "raster/map_bounds.h"
#include "raster/map_fit.h"

/* To fill in a frame, zero it and set the bounds if there are any. Then call frame_set_map if there
 * is a map, and frame_add_layer for each layer. */
typedef struct frame {
    bool has_bounds;
    map_bounds bounds;
    bool has_map;
    /* The map's size in pixels. Without a map, adding a layer sets it to the size of the bounds, or
     * else of that layer. 0 until it is known. */
    double width, height;
    bool has_skewed_layer; /* a layer's aspect ratio differs from the frame's */
} frame;

void frame_set_map(frame *ground, int width, int height);

/* Returns an error if the layer seems transposed, or if it differs in size from another layer when
 * there is neither a map nor bounds. */
MUST_USE navpack_status frame_add_layer(frame *ground, int width, int height, navpack_error *error);

/* Returns true if two aspect ratios differ by more than 10%. */
bool frame_shapes_differ(double a, double b);

typedef struct placement {
    affine to_pixels;  /* from the corpus's (x, y) to the canvas */
    float heading;     /* radians from the row axis toward the column axis, or NaN */
    point corner;      /* the map's bottom right corner on the canvas */
    map_bounds bounds; /* what the whole canvas covers, as map_bounds_apply takes it */
} placement;

/* Converts `points`, as path_read returned them, to canvas pixels in place. Also converts a
 * heading, which is in degrees clockwise from the map's top, or NaN. */
placement frame_to_canvas(const frame *ground, map_fit fit, int size, point *points, size_t count,
                          double degrees);

#endif
