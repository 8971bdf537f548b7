/* Recovers a record's bounds, points and headings from a stored sample, which has them only in the
 * canvas's pixels. Each number is chosen so that a build turns it into exactly the stored value,
 * and has as few decimals as that allows. So a number that was typed comes back as it was typed. */
#ifndef EXPORT_RECORD_GEOMETRY_H
#define EXPORT_RECORD_GEOMETRY_H

#include "raster/frame.h"

/* How a build will lay the record on the canvas. */
typedef struct record_frame {
    frame ground; /* with the record's map or layers, but no bounds */
    map_fit fit;
    int size;
    point corner; /* where on the canvas the record's map and layers end */
    bool has_layers;
} record_frame;

/* Gives the frame bounds, unless it has the transform `to_pixels` without any. */
void record_frame_recover_bounds(record_frame *layout, const affine *to_pixels);

/* Returns a point of the canvas with its x as `row` and its y as `column`. */
point record_frame_recover_point(const record_frame *layout, point on_canvas);

/* The same for a point of which only the pixel is known. */
point record_frame_recover_pixel(const record_frame *layout, const int64_t pixel[2]);

/* Returns a heading on the canvas as degrees clockwise from the map's top. */
double record_frame_recover_heading(const record_frame *layout, float on_canvas);

#endif
