#include "raster/levels.h"

#include "base/dtype.h"

void levels_set(level_table *table, int channel, double mean, double deviation)
{
    for (int level = 0; level < LEVELS; level++) {
        const float scaled = ((float)level / 255.0F - (float)mean) / (float)deviation;
        if (table->dtype == NAVPACK_FLOAT16)
            table->channels[channel].halves[level] = dtype_half_from_float(scaled);
        else if (table->dtype == NAVPACK_FLOAT32)
            table->channels[channel].singles[level] = scaled;
        else
            table->channels[channel].doubles[level] = scaled;
    }
}

static inline void look_up(const level_table *table, char *out, bool channels_first,
                           const image *in, size_t bytes)
{
    const size_t channels = (size_t)in->channels, width = (size_t)in->width;
    const size_t pixels = width * (size_t)in->height;
    const size_t next_pixel = channels_first ? 1 : channels;
    const size_t next_channel = channels_first ? pixels : 1;
    for (size_t first = 0; first < pixels; first += width) {
        for (size_t c = 0; c < channels; c++) {
            const char *values = (const char *)&table->channels[c];
            const uint8_t *level = in->pixels + first * channels + c;
            char *target = out + (first * next_pixel + c * next_channel) * bytes;
            for (size_t i = 0; i < width; i++)
                memcpy(target + i * next_pixel * bytes, values + level[i * channels] * bytes,
                       bytes);
        }
    }
}

void levels_convert(const level_table *table, void *out, bool channels_first, const image *in)
{
    switch (table->dtype) {
    case NAVPACK_FLOAT16: look_up(table, out, channels_first, in, sizeof(uint16_t)); break;
    case NAVPACK_FLOAT32: look_up(table, out, channels_first, in, sizeof(float)); break;
    default: look_up(table, out, channels_first, in, sizeof(double)); break;
    }
}
