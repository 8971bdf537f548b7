/* The loop that view_blend.c and view_nearest.c share. It divides a view into blocks, and for each
 * block copies only the part of the source that the block shows. That bounds the memory, and keeps
 * the copy in the processor's cache. */
#ifndef RASTER_VIEW_BLOCKS_H
#define RASTER_VIEW_BLOCKS_H

#include "raster/view.h"

typedef struct view_blocks {
    const view_source *source;
    const image *out;
    view_scratch *scratch;
    affine centres; /* from a view pixel's row and column to its centre in the source */
    int level;      /* the pyramid level to read */
    double reach;   /* how far from a centre `write` reads, in pixels of that level */
    /* Writes `count` pixels of one row of the view. All their centres lie within the source. One
     * more row and PIXELS_SLACK bytes after `part` are readable, but their values are undefined. */
    void (*write)(const struct view_blocks *view, const region *part, int row, int column,
                  int count);
    /* Optional. It may change the pixels of each part, before `write` reads them. */
    navpack_status (*filter)(const struct view_blocks *view, const region *part,
                             navpack_error *error);
} view_blocks;

/* Fills in every member except `level`, `reach`, `write` and `filter`, which the caller sets. */
view_blocks view_blocks_over(const view_source *source, const affine *to_source, const image *out,
                             view_scratch *scratch);

MUST_USE navpack_status view_blocks_write(const view_blocks *view, navpack_error *error);

/* Converts to fixed point with `bits` fractional bits. Returns 0 for NaN, and for a number too
 * large to lie on any map. */
static inline int64_t view_fixed(double number, int bits)
{
    return fabs(number) < 0x1p52 / (double)(1LL << bits) ? llrint(number * (double)(1LL << bits))
                                                         : 0;
}

#endif
