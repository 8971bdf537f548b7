/* Normalizes 8-bit pixels to floats with a mean and a standard deviation. Each channel has a lookup
 * table with the result for each of the 256 values ("levels"). */
#ifndef RASTER_LEVELS_H
#define RASTER_LEVELS_H

#include "codec/image.h"

enum { LEVELS = UINT8_MAX + 1, MAX_MAP_CHANNELS = 4 };

typedef struct level_table {
    navpack_dtype dtype;
    union {
        uint16_t halves[LEVELS];
        float singles[LEVELS];
        double doubles[LEVELS];
    } channels[MAX_MAP_CHANNELS];
} level_table;

/* Fills one channel's table, so that value v becomes (v / 255 - mean) / deviation. The result is
 * computed in float32 and then converted to table->dtype, which must already be set. */
void levels_set(level_table *table, int channel, double mean, double deviation);

/* Writes the normalized picture to `out`, as (C, H, W) if `channels_first` and else as (H, W,
 * C). */
void levels_convert(const level_table *table, void *out, bool channels_first, const image *in);

#endif
