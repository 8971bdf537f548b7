/* For view_blend.c and view_nearest.c: takes a view block by block, each from a copy of just that
 * part of the source which it shows. So memory is bounded, and the copy stays in the cache. */
#ifndef RASTER_VIEW_BLOCKS_H
#define RASTER_VIEW_BLOCKS_H

#include "raster/view.h"

typedef struct view_blocks {
    const view_source *source;
    const image *out;
    view_scratch *scratch;
    affine centres; /* from a view's pixel, in whole numbers, to its centre on the source */
    int level;      /* that is read */
    double reach;   /* how far from a centre that level is read, in its own pixels */
    /* Writes `count` pixels of a row, whose centres all lie on the source. A row and PIXELS_SLACK
     * bytes after `part` may be read, but hold nothing. */
    void (*write)(const struct view_blocks *self, const region *part, int row, int column,
                  int count);
} view_blocks;

/* With all but `level`, `reach` and `write` filled in. */
view_blocks view_blocks_over(const view_source *source, const affine *to_source, const image *out,
                             view_scratch *scratch);

MUST_USE navpack_status view_blocks_write(const view_blocks *view, navpack_error *error);

/* A number with `bits` bits after the point. One too large for any map becomes 0. */
static inline int64_t view_fixed(double number, int bits)
{
    return fabs(number) < 0x1p52 / (double)(1LL << bits) ? llrint(number * (double)(1LL << bits))
                                                         : 0;
}

#endif
