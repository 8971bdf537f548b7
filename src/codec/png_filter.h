/* Undoes PNG's row filters. */
#ifndef CODEC_PNG_FILTER_H
#define CODEC_PNG_FILTER_H

#include "base/common.h"

/* Each of the three rows must have this many bytes after it, which may be read or written. */
enum { PNG_FILTER_SLACK = 16 };

/* Restores `size` bytes of pixels that take `step` (3 or 4) each. False for an unknown filter. */
bool png_unfilter(int filter, uint8_t *restrict row, const uint8_t *restrict filtered,
                  const uint8_t *restrict above, size_t size, size_t step);

/* Restores two successive rows that both have Paeth's filter, in little more than the time of one.
 * False if they have not, or if this processor has no code for it. `filtered` is the first row's
 * filter byte. */
bool png_unfilter_pair(uint8_t *first, uint8_t *second, const uint8_t *filtered,
                       const uint8_t *above, size_t size, size_t step);

#endif
