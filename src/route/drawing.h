/* Draws a top-down map of one scan's graph, for corpora that have a graph but no map image. */
#ifndef ROUTE_DRAWING_H
#define ROUTE_DRAWING_H

#include "base/buffer.h"
#include "codec/image.h"
#include "raster/map_bounds.h"
#include "route/graph.h"

typedef struct drawing_style {
    double pixels_per_metre;
    double margin;                 /* around the nodes, in metres */
    double link_width, node_width; /* in metres */
    int height_axis;               /* which of a position's three coordinates is the height */
    bool runs_upward; /* the second floor coordinate increases toward the top of the map */
} drawing_style;

/* Returns the area that a scan's map covers. It depends only on the scan's nodes, not on any route.
 * The scan must have at least one node. */
map_bounds drawing_bounds(const nav_graph *graph, int64_t scan, const drawing_style *style);

/* Computes the size in pixels of a map with the bounds that drawing_bounds gave. */
void drawing_size(const map_bounds *edges, const drawing_style *style, double *width,
                  double *height);

/* Draws the part of a scan that lies within `edges` on an RGB image, with its floors overlaid and
 * coloured by height. */
void drawing_paint(const nav_graph *graph, int64_t scan, const drawing_style *style,
                   map_bounds edges, const image *out);

/* Draws the whole scan in that way. The pixels of `out` are stored in `memory`. */
MUST_USE navpack_status drawing_make(const nav_graph *graph, int64_t scan,
                                     const drawing_style *style, buffer *memory, image *out,
                                     navpack_error *error);

#endif
