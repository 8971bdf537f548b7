/* The portable code for rotating, mirroring and shrinking maps. raster/pixels.h declares it. */
#include "raster/pixels.h"

#include <assert.h>

/* Callers pass `channels` as a constant, so that each memcpy compiles to a few moves. */
static inline void gather_fixed(uint8_t *out, const uint8_t *in, pixel_walk walk, size_t size,
                                size_t channels)
{
    /* Work in tiles, so that reading down the columns stays within the processor's cache. */
    enum { TILE = 16 };
    for (size_t top = 0; top < size; top += TILE) {
        for (size_t left = 0; left < size; left += TILE) {
            for (size_t row = top; row < MIN(top + TILE, size); row++) {
                ptrdiff_t from =
                    walk.origin + (ptrdiff_t)row * walk.down + (ptrdiff_t)left * walk.across;
                for (size_t column = left; column < MIN(left + TILE, size);
                     column++, from += walk.across)
                    memcpy(out + (row * size + column) * channels, in + (size_t)from * channels,
                           channels);
            }
        }
    }
}

void pixels_gather(uint8_t *out, const image *in, pixel_walk walk)
{
    const size_t size = (size_t)in->width, channels = (size_t)in->channels;
    if (walk.across == 1) {
        for (size_t row = 0; row < size; row++)
            memcpy(out + row * size * channels,
                   in->pixels + (size_t)(walk.origin + (ptrdiff_t)row * walk.down) * channels,
                   size * channels);
    } else if (channels == 1) {
        gather_fixed(out, in->pixels, walk, size, 1);
    } else if (channels == 3) {
        gather_fixed(out, in->pixels, walk, size, 3);
    } else {
        gather_fixed(out, in->pixels, walk, size, 4);
    }
}

void pixels_orient(const pixel_kernels *kernels, uint8_t *out, const image *in, orientation change)
{
    assert(in->width == in->height && out != in->pixels);
    kernels->gather(out, in, orientation_walk(orientation_inverse(change), in->width));
}

void pixels_shrink(uint8_t *out, const image *in, int divisor, uint32_t *sums)
{
    assert(in->width % divisor == 0 && in->height % divisor == 0);
    const size_t block = (size_t)divisor, channels = (size_t)in->channels,
                 row_bytes = (size_t)in->width * channels;
    const uint64_t count = block * block;
    const uint8_t *row = in->pixels;
    for (int top = 0; top < in->height; top += divisor) {
        memset(sums, 0, row_bytes * sizeof *sums);
        for (size_t y = 0; y < block; y++, row += row_bytes) {
            for (size_t i = 0; i < row_bytes; i++)
                sums[i] += row[i];
        }
        for (size_t left = 0; left < row_bytes; left += block * channels) {
            for (size_t channel = 0; channel < channels; channel++) {
                uint64_t sum = count / 2;
                for (size_t x = 0; x < block; x++)
                    sum += sums[left + x * channels + channel];
                /* Shift if possible: most sizes are powers of two, and division is the slowest
                 * operation here. */
                *out++ =
                    (uint8_t)(count & (count - 1) ? sum / count : sum >> __builtin_ctzll(count));
            }
        }
    }
}
