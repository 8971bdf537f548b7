/* Draws a path as a binary mask. A mask is stored as runs of set pixels, and is expanded to one
 * byte per pixel only when a batch or a picture needs it. */
#ifndef RASTER_MASK_H
#define RASTER_MASK_H

#include "base/buffer.h"
#include "raster/orientation.h"
#include "raster/point.h"

/* `start` is a pixel index in row-major order. A run never continues into the next row. */
typedef struct mask_run {
    int32_t start;
    int32_t length;
} mask_run;

typedef struct mask_style {
    int size;     /* of the square canvas */
    int width;    /* each point is drawn as a square of 2 * width pixels a side */
    bool compat;  /* negative coordinates wrap around, as in a NumPy slice */
    bool connect; /* also draw lines between consecutive points */
} mask_style;

/* Replaces the contents of `runs` with the mask of a path, sorted by `start`. The points must be
 * finite. */
MUST_USE navpack_status mask_draw(const mask_style *style, span points, buffer *scratch,
                                  buffer *runs, navpack_error *error);

/* Returns true if any two consecutive points are too far apart for their squares to touch. */
bool mask_has_gaps(const mask_style *style, span points);

/* Returns true if every run lies within one row of the canvas. The functions below require that. */
bool mask_runs_valid(span runs, int size);

/* Returns the number of set pixels. */
uint64_t mask_runs_pixels(span runs);

/* Sets the mask's pixels to 1 in `out`, rotated or mirrored by `change`. `out` is size x size
 * bytes, which the caller must have cleared. */
void mask_runs_expand(span runs, int size, orientation change, uint8_t *out);

/* Writes one byte for each square patch of `patch` pixels a side: 1 if the patch has a set pixel,
 * and else 0. `patch` must divide `size`. */
void mask_runs_patches(span runs, int size, int patch, orientation change, uint8_t *out);

#endif
