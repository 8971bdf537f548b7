/* Draws one sample as a PNG. Every picture of a sample is drawn here, whether the sample is stored
 * in a pack (see report/overlay.h) or is a row of a batch in Python. */
#ifndef REPORT_PAINT_H
#define REPORT_PAINT_H

#include "base/buffer.h"
#include "codec/image.h"
#include "raster/point.h"

enum { RGB = 3 };

/* Everything that a picture shows. Each array is `size` x `size` pixels, and each position is in
 * those pixels. A member that is NULL, empty or NaN is not drawn. */
typedef struct drawing {
    int size;

    /* The background is the map if there is one, or else the layer, or else plain grey. */
    const uint8_t *map;
    int map_channels; /* 1, 3 or 4 */
    const uint8_t *layer;
    navpack_dtype layer_dtype;
    int layer_depth; /* values in each pixel; only the first is drawn */

    const uint8_t *mask;       /* nonzero on the path */
    const uint8_t *prediction; /* a strength from 0 to 255 for each pixel */
    span path, predicted_path; /* points to join with a line */
    point start, goal;
    double heading; /* at the start, in radians from the row axis toward the column axis */
} drawing;

/* Draws the sample, and writes the PNG to `png`. A picture that is larger than `max_size` pixels a
 * side is shrunk to that size; 0 means no limit. One that is too small to see is enlarged. */
MUST_USE navpack_status paint_sample(const drawing *sample, int max_size, buffer *png,
                                     navpack_error *error);

#endif
