/* The ground that a sample's map and layers cover, and how it lies on the canvas. */
#ifndef RASTER_FRAME_H
#define RASTER_FRAME_H

#include "raster/map_bounds.h"
#include "raster/map_fit.h"

/* Zero it, and give it the bounds if there are any, then the map, then each layer. */
typedef struct frame {
    bool has_bounds;
    map_bounds bounds;
    bool has_map;
    double width, height; /* in pixels of the map, or of what stands in for it; 0 if nothing does */
    bool has_skewed_layer;
} frame;

void frame_set_map(frame *ground, int width, int height);

/* Refuses a layer that cannot cover the same ground. */
MUST_USE navpack_status frame_add_layer(frame *ground, int width, int height, navpack_error *error);

/* Whether two ratios of width to height are over a tenth apart. */
bool frame_shapes_differ(double a, double b);

typedef struct placement {
    affine to_pixels;
    float heading;
    point corner; /* of the map, on the canvas */
} placement;

/* Turns points that path_read gave, and a heading in degrees or NaN, into the canvas's terms. */
placement frame_to_canvas(const frame *ground, map_fit fit, int size, point *points, size_t count,
                          double degrees);

#endif
