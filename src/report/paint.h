/* Draws what is known of a route over an RGB picture. */
#ifndef REPORT_PAINT_H
#define REPORT_PAINT_H

#include "codec/image.h"
#include "raster/point.h"

enum { RGB = 3 };

/* All in the picture's pixels. What is NULL, empty or NaN is not drawn. */
typedef struct marks {
    const uint8_t *mask;
    const uint8_t *prediction; /* a strength from 0 to 255 for each pixel */
    span path;                 /* of points, to join by a thin line */
    point start, goal;
    double heading;
} marks;

void paint_blank(const image *canvas);

/* Gives each label a colour, and floats a grey from the least to the greatest. Of a layer with
 * several channels, it shows the first. */
void paint_layer(const image *canvas, const image *layer, navpack_dtype dtype);

void paint_marks(const image *canvas, const marks *route);

#endif
