/* Paths to masks. A mask is kept as runs of set pixels, and expanded only into a batch. */
#ifndef RASTER_MASK_H
#define RASTER_MASK_H

#include "base/buffer.h"
#include "raster/orientation.h"
#include "raster/point.h"

/* `start` counts pixels in row-major order. A run stays within one row. */
typedef struct mask_run {
    int32_t start;
    int32_t length;
} mask_run;

typedef struct mask_style {
    int size;     /* of the square canvas */
    int width;    /* a point sets rows and columns from -width to +width-1 around it */
    bool compat;  /* a square over the top or left edge follows NumPy's slices */
    bool connect; /* draw the lines between points too */
} mask_style;

/* Replaces `runs` with the mask of a path, in ascending order. Points must be finite. */
MUST_USE navpack_status mask_draw(const mask_style *style, span points, buffer *scratch,
                                  buffer *runs, navpack_error *error);

/* Whether two points in a row are too far apart for their squares to touch. */
bool mask_has_gaps(const mask_style *style, span points);

/* Whether `runs` is safe to pass to the functions below. */
bool mask_runs_valid(span runs, int size);

uint64_t mask_runs_pixels(span runs);

/* Sets the pixels of the runs to 1, in size x size bytes that the caller has cleared. */
void mask_runs_expand(span runs, int size, orientation change, uint8_t *out);

/* Fills (size / patch) squared bytes: 1 where the patch holds a set pixel. */
void mask_runs_patches(span runs, int size, int patch, orientation change, uint8_t *out);

#endif
