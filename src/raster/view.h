/* A square view of a map or a layer, at any place, scale and turn.
 *
 * Pixel (r, c) covers [r, r + 1) x [c, c + 1). A view's pixel takes the value at its centre, or 0
 * if that lies off the map. Up to the map's very edge, only the map's own pixels count. */
#ifndef RASTER_VIEW_H
#define RASTER_VIEW_H

#include "base/buffer.h"
#include "raster/affine.h"
#include "raster/area.h"
#include "raster/pixels.h"

/* What a view is taken of. A kind of source has this as the first member of its own struct. */
typedef struct view_source {
    image shape; /* a layer's channels are the bytes of one pixel */
    /* Fills `out`, which lies within that level of raster/pyramid.h. */
    navpack_status (*read)(const struct view_source *self, int level, const region *out,
                           buffer *scratch, navpack_error *error);
} view_source;

view_source view_source_in_memory(const image *picture);

/* One thread's working memory. Zero it to start. */
typedef struct view_scratch {
    buffer part;
    buffer source;
    buffer steps;
    buffer sums;
} view_scratch;

void view_scratch_free(view_scratch *scratch);

/* In both, `to_source` takes the view's rows and columns to the source's. */

/* Bilinear, and antialiased along an axis that shrinks by two or more. For 1, 3 or 4 channels. */
MUST_USE navpack_status view_blend(const pixel_kernels *kernels, const view_source *source,
                                   const affine *to_source, const image *out, view_scratch *scratch,
                                   navpack_error *error);

/* Takes each value whole from the pixel that the centre lies in. */
MUST_USE navpack_status view_nearest(const view_source *source, const affine *to_source,
                                     const image *out, view_scratch *scratch, navpack_error *error);

#endif
