/* The sampler's kernel: one row of a view, in integers, so that every level gives the same bits. */
#ifndef RASTER_BILINEAR_H
#define RASTER_BILINEAR_H

#include "raster/area.h"

enum { BILINEAR_BITS = 14, BILINEAR_ONE = 1 << BILINEAR_BITS };

/* Places count from the centre of the part's first pixel, in steps of 1 / BILINEAR_ONE. Pixel i is
 * at (row + downs[i], column + acrosses[i]), where the sums wrap; a table of steps gathers no error
 * along the row. A place beyond the part takes its edge. */
typedef struct bilinear_row {
    const region *part; /* a row and PIXELS_SLACK bytes after it are read, with a weight of 0 */
    uint32_t row, column;
    const uint32_t *downs, *acrosses;
    size_t count;
} bilinear_row;

void bilinear_sample(uint8_t *out, const bilinear_row *line);
void bilinear_sample_avx2(uint8_t *out, const bilinear_row *line);

#endif
