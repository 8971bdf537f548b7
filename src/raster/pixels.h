/* The kernels that touch every pixel of a batch: copying, converting to a trainer's type and
 * layout, rotating, shrinking and bilinear sampling. Each has a portable version, and most have an
 * AVX2 version in x86/. */
#ifndef RASTER_PIXELS_H
#define RASTER_PIXELS_H

#include "base/cpu.h"
#include "codec/image.h"
#include "raster/area.h"
#include "raster/orientation.h"

enum { BILINEAR_BITS = 14, BILINEAR_ONE = 1 << BILINEAR_BITS, BILINEAR_QUAD = 4 };

/* One row of output for the bilinear kernel. The kernel uses only integers, so every CPU level
 * produces the same bits.
 *
 * Coordinates are fixed-point numbers in units of 1 / BILINEAR_ONE pixel, measured from the centre
 * of the first pixel of `part`. Output pixel i is sampled at (row + downs[i], column +
 * acrosses[i]). The sums wrap around, and are then read as signed. Tables of offsets, unlike a
 * repeated increment, accumulate no rounding error along the row. Coordinates outside `part` are
 * clamped to its edge. */
typedef struct bilinear_row {
    /* The source, with 1, 3 or 4 channels. One more row and PIXELS_SLACK bytes must be readable
     * after it; their values do not affect the result. */
    const region *part;
    uint32_t row, column;
    const uint32_t *downs, *acrosses;
    size_t count;
} bilinear_row;

/* The kernels for one CPU level. Every level produces the same bits. A byte v converts to
 * float32(v) / 255, which is then converted to the target float type. */
typedef struct pixel_kernels {
    /* Like memset to 0 and memcpy, for output that is not read again soon. See `streams`. */
    void (*clear_out)(uint8_t *out, size_t count);
    void (*copy_out)(uint8_t *out, const uint8_t *in, size_t count);
    void (*to_float16)(uint16_t *out, const uint8_t *in, size_t count);
    void (*to_float32)(float *out, const uint8_t *in, size_t count);
    void (*to_float64)(double *out, const uint8_t *in, size_t count);
    /* Separates `count` interleaved pixels into planes. Channel c starts at out + c * stride. */
    void (*split)(uint8_t *out, size_t stride, const uint8_t *in, size_t count, size_t channels);
    /* Splits RGB and converts it to float32 in one pass. Returns false, having written nothing, if
     * the alignment or size does not suit it. May be NULL. */
    bool (*rgb_to_planes)(float *out, const uint8_t *in, size_t count);
    /* Fills a square picture. Output pixel (row, column) comes from the input pixel whose index
     * `walk` computes for (row, column). */
    void (*gather)(uint8_t *out, const image *in, pixel_walk walk);
    void (*bilinear)(uint8_t *out, const bilinear_row *line);
    /* Writes the mean of four results of `bilinear`, rounding halves up. Returns false, having
     * written nothing, if the rows do not suit it. May be NULL. */
    bool (*bilinear_quad)(uint8_t *out, const bilinear_row lines[BILINEAR_QUAD]);
    /* Writes the weighted mean of three rows of bytes. `weight` is that of each outer row, in
     * 256ths, and at most 64. `out` must not overlap the rows. */
    void (*smooth)(uint8_t *out, const uint8_t *before, const uint8_t *middle, const uint8_t *after,
                   size_t count, uint16_t weight);
    bool streams; /* true if `clear_out` and `copy_out` bypass the processor's cache */
} pixel_kernels;

/* Returns the fastest kernels that a processor of this level can run. */
pixel_kernels pixels_kernels(cpu_level level);

/* The destination for a map that is being read. */
typedef struct pixel_target {
    uint8_t *pixels;
    /* Set this if the pixels will not be read soon, so that they may be written with stores that
     * bypass the processor's cache. Otherwise NULL. */
    const pixel_kernels *streaming;
} pixel_target;

/* Converts a picture to `dtype`, which is NAVPACK_UINT8 or a float type. The layout is (C, H, W) if
 * `channels_first`, and else (H, W, C). */
void pixels_convert(const pixel_kernels *kernels, void *out, navpack_dtype dtype,
                    bool channels_first, const image *in);

/* How many bytes a vector load may read past the end of its input. */
enum { PIXELS_SLACK = 16 };

/* Rotates or mirrors a square picture. PIXELS_SLACK bytes after the input must be readable. */
void pixels_orient(const pixel_kernels *kernels, uint8_t *out, const image *in, orientation change);

/* Shrinks a picture by averaging blocks of `divisor` x `divisor` pixels, rounding halves up. `sums`
 * is scratch memory for width * channels values. `out` may be in->pixels. */
void pixels_shrink(uint8_t *out, const image *in, int divisor, uint32_t *sums);

/* The portable kernels. The AVX2 kernels call them for whatever does not fill a whole vector. */
void pixels_to_float16(uint16_t *out, const uint8_t *in, size_t count);
void pixels_to_float32(float *out, const uint8_t *in, size_t count);
void pixels_to_float64(double *out, const uint8_t *in, size_t count);
void pixels_split(uint8_t *out, size_t stride, const uint8_t *in, size_t count, size_t channels);
void pixels_gather(uint8_t *out, const image *in, pixel_walk walk);
void bilinear_sample(uint8_t *out, const bilinear_row *line);
void pixels_smooth(uint8_t *out, const uint8_t *before, const uint8_t *middle, const uint8_t *after,
                   size_t count, uint16_t weight);

void bilinear_sample_avx2(uint8_t *out, const bilinear_row *line);
bool bilinear_quad_avx2(uint8_t *out, const bilinear_row lines[BILINEAR_QUAD]);
void pixels_gather_avx2(uint8_t *out, const image *in, pixel_walk walk);
void pixels_use_avx2(pixel_kernels *kernels);

#endif
