/* Reverses the filters that PNG applies to each row before compression. */
#ifndef CODEC_PNG_FILTER_H
#define CODEC_PNG_FILTER_H

#include "base/common.h"

/* Every row passed to these functions must be followed by this many spare bytes, because the vector
 * code reads and writes past the end. */
enum { PNG_FILTER_SLACK = 16 };

/* Unfilters the `size` bytes of `filtered` into `row`. `above` is the previous unfiltered row, and
 * `pixel_bytes` is 3 or 4. Returns false for an unknown filter type. */
bool png_unfilter(int filter, uint8_t *restrict row, const uint8_t *restrict filtered,
                  const uint8_t *restrict above, size_t size, size_t pixel_bytes);

/* Unfilters two consecutive rows that both use the Paeth filter, in little more time than one row
 * takes. `filtered` points to the first row's filter type byte. Returns false, and does nothing, if
 * either row has another filter or if this processor has no such kernel. */
bool png_unfilter_pair(uint8_t *first, uint8_t *second, const uint8_t *filtered,
                       const uint8_t *above, size_t size, size_t pixel_bytes);

#endif
