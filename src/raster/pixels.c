#include "raster/pixels.h"

#include "base/dtype.h"
#include "os/thread.h"

/* Channels are separated in strips of STRIP_PIXELS before they are converted to floats. A strip is
 * small enough to stay in the L1 cache. */
enum { STRIP_PIXELS = 4096, MAX_CHANNELS = 4 };

static uint16_t halves[UINT8_MAX + 1];

static float to_unit_range(uint8_t level)
{
    return (float)level / 255.0F;
}

static void fill_halves(void)
{
    for (int level = 0; level <= UINT8_MAX; level++)
        halves[level] = dtype_half_from_float(to_unit_range((uint8_t)level));
}

static void clear_out(uint8_t *out, size_t count)
{
    memset(out, 0, count);
}

static void copy_out(uint8_t *out, const uint8_t *in, size_t count)
{
    memcpy(out, in, count);
}

void pixels_to_float16(uint16_t *out, const uint8_t *in, size_t count)
{
    static once_state once = ONCE_INIT;
    run_once(&once, fill_halves);
    for (size_t i = 0; i < count; i++)
        out[i] = halves[in[i]];
}

void pixels_to_float32(float *out, const uint8_t *in, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = to_unit_range(in[i]);
}

void pixels_to_float64(double *out, const uint8_t *in, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = to_unit_range(in[i]);
}

void pixels_split(uint8_t *out, size_t stride, const uint8_t *in, size_t count, size_t channels)
{
    for (size_t channel = 0; channel < channels; channel++) {
        for (size_t i = 0; i < count; i++)
            out[channel * stride + i] = in[i * channels + channel];
    }
}

/* Callers pass `channels` as a constant, so that the compiler unrolls the inner loop. */
static inline void sample_row(uint8_t *out, const bilinear_row *line, size_t channels)
{
    const region part = *line->part;
    const int32_t last_row = (part.covers.bottom - part.covers.top - 1) * BILINEAR_ONE;
    const int32_t last_column = (part.covers.right - part.covers.left - 1) * BILINEAR_ONE;
    for (size_t i = 0; i < line->count; i++) {
        const int32_t row = CLAMP((int32_t)(line->row + line->downs[i]), 0, last_row);
        const int32_t column = CLAMP((int32_t)(line->column + line->acrosses[i]), 0, last_column);
        const int32_t down = row % BILINEAR_ONE, across = column % BILINEAR_ONE;
        const int32_t both = (down * across + BILINEAR_ONE / 2) / BILINEAR_ONE;
        const uint8_t *upper = part.pixels + (size_t)(row / BILINEAR_ONE) * part.stride +
                               (size_t)(column / BILINEAR_ONE) * channels;
        const uint8_t *lower = upper + part.stride;
        for (size_t c = 0; c < channels; c++) {
            const int32_t sum = upper[c] * (BILINEAR_ONE - down - across + both) +
                                upper[c + channels] * (across - both) + lower[c] * (down - both) +
                                lower[c + channels] * both;
            *out++ = (uint8_t)((sum + BILINEAR_ONE / 2) >> BILINEAR_BITS);
        }
    }
}

void bilinear_sample(uint8_t *out, const bilinear_row *line)
{
    switch (line->part->pixel_bytes) {
    case 1: sample_row(out, line, 1); break;
    case 3: sample_row(out, line, 3); break;
    default: sample_row(out, line, 4); break;
    }
}

void pixels_smooth(uint8_t *out, const uint8_t *before, const uint8_t *middle, const uint8_t *after,
                   size_t count, uint16_t weight)
{
    for (size_t i = 0; i < count; i++)
        out[i] =
            (uint8_t)(middle[i] + (((before[i] + after[i] - 2 * middle[i]) * weight + 128) >> 8));
}

pixel_kernels pixels_kernels(cpu_level level)
{
    pixel_kernels kernels = {.clear_out = clear_out,
                             .copy_out = copy_out,
                             .to_float16 = pixels_to_float16,
                             .to_float32 = pixels_to_float32,
                             .to_float64 = pixels_to_float64,
                             .split = pixels_split,
                             .gather = pixels_gather,
                             .bilinear = bilinear_sample,
                             .smooth = pixels_smooth};
#if HAVE_AVX2
    if (level >= CPU_AVX2)
        pixels_use_avx2(&kernels);
#else
    (void)level;
#endif
    return kernels;
}

static void convert_values(const pixel_kernels *kernels, void *out, navpack_dtype dtype,
                           const uint8_t *in, size_t count)
{
    switch (dtype) {
    case NAVPACK_FLOAT16: kernels->to_float16(out, in, count); break;
    case NAVPACK_FLOAT32: kernels->to_float32(out, in, count); break;
    case NAVPACK_FLOAT64: kernels->to_float64(out, in, count); break;
    default: kernels->copy_out(out, in, count); break;
    }
}

void pixels_convert(const pixel_kernels *kernels, void *out, navpack_dtype dtype,
                    bool channels_first, const image *in)
{
    const size_t channels = (size_t)in->channels, pixels = image_bytes(in) / channels;
    if (!channels_first || channels == 1) {
        convert_values(kernels, out, dtype, in->pixels, image_bytes(in));
        return;
    }
    if (dtype == NAVPACK_UINT8) {
        kernels->split(out, pixels, in->pixels, pixels, channels);
        return;
    }
    if (dtype == NAVPACK_FLOAT32 && channels == 3 && kernels->rgb_to_planes &&
        kernels->rgb_to_planes(out, in->pixels, pixels))
        return;
    _Alignas(64) uint8_t planes[MAX_CHANNELS][STRIP_PIXELS];
    for (size_t first = 0; first < pixels; first += STRIP_PIXELS) {
        const size_t count = MIN(pixels - first, STRIP_PIXELS);
        kernels->split((uint8_t *)planes, STRIP_PIXELS, in->pixels + first * channels, count,
                       channels);
        for (size_t channel = 0; channel < channels; channel++)
            convert_values(kernels, (char *)out + (channel * pixels + first) * dtype_size(dtype),
                           dtype, planes[channel], count);
    }
}
