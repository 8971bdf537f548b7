/* A batch is far larger than the cache, so floats leave through streaming stores, which do not
 * read the lines that they overwrite. */
#include <immintrin.h>

#include "raster/pixels.h"

enum { VECTOR_BYTES = 32, LANES = 8 };

/* Eight values, each exactly float32(v) / 255. Multiplying by 1/255 is wrong for half of them;
 * splitting that constant into a part whose product is exact, and the rest, is right for all. */
static inline __m256 load_units(const uint8_t *in)
{
    const __m256 levels =
        _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)in)));
    const float exact = 257.0F / 65536, rest = (float)(1.0 / 255 - exact);
    return _mm256_add_ps(_mm256_mul_ps(levels, _mm256_set1_ps(exact)),
                         _mm256_mul_ps(levels, _mm256_set1_ps(rest)));
}

/* How many of `count` elements come before the first aligned vector. */
static size_t unaligned_head(const void *out, size_t element_bytes, size_t count)
{
    return MIN(-(uintptr_t)out % VECTOR_BYTES / element_bytes, count);
}

static void to_float16(uint16_t *out, const uint8_t *in, size_t count)
{
    size_t i = unaligned_head(out, sizeof *out, count);
    pixels_to_float16(out, in, i);
    for (; i + LANES <= count; i += LANES)
        _mm_stream_si128((void *)(out + i),
                         _mm256_cvtps_ph(load_units(in + i), _MM_FROUND_TO_NEAREST_INT));
    pixels_to_float16(out + i, in + i, count - i);
    _mm_sfence();
}

static void to_float32(float *out, const uint8_t *in, size_t count)
{
    size_t i = unaligned_head(out, sizeof *out, count);
    pixels_to_float32(out, in, i);
    for (; i + LANES <= count; i += LANES)
        _mm256_stream_ps(out + i, load_units(in + i));
    pixels_to_float32(out + i, in + i, count - i);
    _mm_sfence();
}

static void to_float64(double *out, const uint8_t *in, size_t count)
{
    size_t i = unaligned_head(out, sizeof *out, count);
    pixels_to_float64(out, in, i);
    for (; i + LANES <= count; i += LANES) {
        const __m256 units = load_units(in + i);
        _mm256_stream_pd(out + i, _mm256_cvtps_pd(_mm256_castps256_ps128(units)));
        _mm256_stream_pd(out + i + LANES / 2, _mm256_cvtps_pd(_mm256_extractf128_ps(units, 1)));
    }
    pixels_to_float64(out + i, in + i, count - i);
    _mm_sfence();
}

/* With the layout known, the compiler turns this loop into byte shuffles. */
static inline void split_fixed(uint8_t *restrict red, uint8_t *restrict green,
                               uint8_t *restrict blue, uint8_t *restrict alpha,
                               const uint8_t *restrict in, size_t count, size_t channels)
{
    for (size_t i = 0; i < count; i++) {
        red[i] = in[i * channels];
        green[i] = in[i * channels + 1];
        blue[i] = in[i * channels + 2];
        if (channels == 4)
            alpha[i] = in[i * channels + 3];
    }
}

static void split(uint8_t *out, size_t stride, const uint8_t *in, size_t count, size_t channels)
{
    if (channels == 3)
        split_fixed(out, out + stride, out + 2 * stride, NULL, in, count, 3);
    else if (channels == 4)
        split_fixed(out, out + stride, out + 2 * stride, out + 3 * stride, in, count, 4);
    else
        pixels_split(out, stride, in, count, channels);
}

void pixels_use_avx2(pixel_kernels *kernels)
{
    *kernels = (pixel_kernels){to_float16, to_float32, to_float64, split, pixels_gather_avx2};
}
