/* Stored pixels to the type and layout that a trainer asks for. */
#ifndef RASTER_PIXELS_H
#define RASTER_PIXELS_H

#include "base/cpu.h"
#include "codec/image.h"
#include "raster/bilinear.h"
#include "raster/orientation.h"

/* Floats are float32(v) / 255, narrowed or widened. Every level gives the same bits. */
typedef struct pixel_kernels {
    /* These two are for memory that will have left the cache before it is read again. */
    void (*clear_out)(uint8_t *out, size_t count);
    void (*copy_out)(uint8_t *out, const uint8_t *in, size_t count);
    void (*to_float16)(uint16_t *out, const uint8_t *in, size_t count);
    void (*to_float32)(float *out, const uint8_t *in, size_t count);
    void (*to_float64)(double *out, const uint8_t *in, size_t count);
    /* Puts channel c of `count` pixels at out + c * stride. */
    void (*split)(uint8_t *out, size_t stride, const uint8_t *in, size_t count, size_t channels);
    /* Optional: splits and converts RGB in one pass, or returns false if it cannot. */
    bool (*rgb_to_planes)(float *out, const uint8_t *in, size_t count);
    /* Fills a square picture in order, with the pixels that the walk visits. */
    void (*gather)(uint8_t *out, const image *in, pixel_walk walk);
    void (*bilinear)(uint8_t *out, const bilinear_row *line);
    bool streams; /* `clear_out` and `copy_out` bypass the cache */
} pixel_kernels;

/* The portable kernels, less those that `level` improves on. */
pixel_kernels pixels_kernels(cpu_level level);

/* Where an image is to be read to. */
typedef struct pixel_target {
    uint8_t *pixels;
    /* Optional, for pixels that are not read soon: these may write them past the CPU's cache. */
    const pixel_kernels *streaming;
} pixel_target;

/* `dtype` is NAVPACK_UINT8 or a float type. */
void pixels_convert(const pixel_kernels *kernels, void *out, navpack_dtype dtype,
                    bool channels_first, const image *in);

enum { PIXELS_SLACK = 16 };

/* Turns or mirrors a square picture, which has PIXELS_SLACK readable bytes after it. */
void pixels_orient(const pixel_kernels *kernels, uint8_t *out, const image *in, orientation change);

/* Averages blocks of `divisor` pixels a side, rounding halves up. `sums` has room for a row's
 * values. `out` may be the picture's own pixels. */
void pixels_shrink(uint8_t *out, const image *in, int divisor, uint32_t *sums);

/* The portable kernels, with which those of x86/ do the elements that fill no whole vector. */
void pixels_to_float16(uint16_t *out, const uint8_t *in, size_t count);
void pixels_to_float32(float *out, const uint8_t *in, size_t count);
void pixels_to_float64(double *out, const uint8_t *in, size_t count);
void pixels_split(uint8_t *out, size_t stride, const uint8_t *in, size_t count, size_t channels);
void pixels_gather(uint8_t *out, const image *in, pixel_walk walk);
void pixels_gather_avx2(uint8_t *out, const image *in, pixel_walk walk);
void pixels_use_avx2(pixel_kernels *kernels);

#endif
