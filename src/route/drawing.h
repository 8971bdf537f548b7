/* A map of one scan, for corpora that bring a graph and no picture. */
#ifndef ROUTE_DRAWING_H
#define ROUTE_DRAWING_H

#include "base/buffer.h"
#include "codec/image.h"
#include "raster/map_bounds.h"
#include "route/graph.h"

typedef struct drawing_style {
    double pixels_per_metre;
    double margin; /* in metres, as are the next two */
    double link_width, node_width;
    int height_axis;  /* of a position */
    bool runs_upward; /* the floor's second axis does, on the map */
} drawing_style;

/* Where a scan's map ends. It depends on no route. The scan must have a node. */
map_bounds drawing_bounds(const nav_graph *net, int64_t scan, const drawing_style *style);

/* Draws all of the scan in RGB, with its floors overlaid and coloured by height. */
MUST_USE navpack_status drawing_make(const nav_graph *net, int64_t scan, const drawing_style *style,
                                     buffer *memory, image *out, navpack_error *error);

#endif
