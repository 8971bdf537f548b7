/* Pixels to floats with a mean and a deviation taken out, by a table of all 256 levels. */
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

/* Makes a channel's level v (v / 255 - mean) / deviation, worked out in float32, and then narrowed
 * or widened to the table's type. */
void levels_set(level_table *table, int channel, double mean, double deviation);

void levels_convert(const level_table *table, void *out, bool channels_first, const image *in);

#endif
