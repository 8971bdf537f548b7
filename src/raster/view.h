/* Resamples a map or a layer through an affine transform. The result, a "view", may have any
 * position, scale and rotation.
 *
 * Pixel (r, c) covers [r, r + 1) x [c, c + 1). Each pixel of the view takes the source's value at
 * the pixel's centre, or 0 if the centre is outside the source. Pixels near the source's edge are
 * not blended with the 0 outside it. */
#ifndef RASTER_VIEW_H
#define RASTER_VIEW_H

#include "base/buffer.h"
#include "raster/affine.h"
#include "raster/area.h"
#include "raster/pixels.h"

/* The map or layer that a view reads. An implementation embeds this struct as its first member. */
typedef struct view_source {
    image shape; /* for a layer, `channels` is the number of bytes in a pixel */
    /* Fills `out` from a level of the source's pyramid. `out` lies within that level. */
    navpack_status (*read)(const struct view_source *source, int level, const region *out,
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

/* Fills `out` by bilinear interpolation, with antialiasing along any axis that shrinks by a factor
 * of two or more, or at all if `antialias` is set. `to_source` converts the view's coordinates to
 * the source's. The source must have 1, 3 or 4 channels. */
MUST_USE navpack_status view_blend(const pixel_kernels *kernels, const view_source *source,
                                   const affine *to_source, bool antialias, const image *out,
                                   view_scratch *scratch, navpack_error *error);

/* Like view_blend, but copies the source pixel that contains each centre. Values are never mixed,
 * so this suits labels and pixels of any size. */
MUST_USE navpack_status view_nearest(const view_source *source, const affine *to_source,
                                     const image *out, view_scratch *scratch, navpack_error *error);

#endif
