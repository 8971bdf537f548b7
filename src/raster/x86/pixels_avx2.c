/* The AVX2 kernels that copy and convert pixels. A batch is far larger than the processor's cache,
 * so they write with streaming stores, which do not first read the cache lines that they
 * overwrite. */
#include <immintrin.h>

#include "raster/pixels.h"

enum { VECTOR_BYTES = 32, LANES = 8, PAGE_BYTES = 4096 };

/* Returns exactly float32(v) / 255 for eight values, without dividing. Multiplying by 1/255 rounds
 * wrongly for about half of the 256 values. So the constant is split into a part whose product is
 * exact and a small remainder, which is correct for all of them. */
static inline __m256 units_of(__m256i integers)
{
    const __m256 levels = _mm256_cvtepi32_ps(integers);
    const float exact = 257.0F / 65536, rest = (float)(1.0 / 255 - exact);
    return _mm256_add_ps(_mm256_mul_ps(levels, _mm256_set1_ps(exact)),
                         _mm256_mul_ps(levels, _mm256_set1_ps(rest)));
}

static inline __m256 load_units(const uint8_t *in)
{
    return units_of(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)in)));
}

/* Returns how many of the `count` elements come before the first aligned address. */
static size_t unaligned_head(const void *out, size_t element_bytes, size_t count)
{
    return MIN(-(uintptr_t)out % VECTOR_BYTES / element_bytes, count);
}

static void clear_out(uint8_t *out, size_t count)
{
    size_t i = unaligned_head(out, 1, count);
    memset(out, 0, i);
    for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)
        _mm256_stream_si256((void *)(out + i), _mm256_setzero_si256());
    memset(out + i, 0, count - i);
    _mm_sfence();
}

static void copy_out(uint8_t *out, const uint8_t *in, size_t count)
{
    size_t i = unaligned_head(out, 1, count);
    memcpy(out, in, i);
    /* Loading a whole cache line before storing any of it is about 10% faster. So is prefetching
     * the next page, because the hardware prefetcher stops at page boundaries. */
    for (; i + CACHE_LINE <= count; i += CACHE_LINE) {
        if (i + PAGE_BYTES < count)
            __builtin_prefetch(in + i + PAGE_BYTES, 0, 2);
        const __m256i low = _mm256_loadu_si256((const void *)(in + i));
        const __m256i high = _mm256_loadu_si256((const void *)(in + i + VECTOR_BYTES));
        _mm256_stream_si256((void *)(out + i), low);
        _mm256_stream_si256((void *)(out + i + VECTOR_BYTES), high);
    }
    memcpy(out + i, in + i, count - i);
    _mm_sfence();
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

/* Sixteen pixels at a time, so that each plane gets a whole cache line. */
static bool rgb_to_planes(float *out, const uint8_t *in, size_t count)
{
    enum { LINE = 2 * LANES };
    if ((uintptr_t)out % VECTOR_BYTES != 0 || count % LINE != 0)
        return false;
    /* The high half is loaded four bytes early, so that no load passes the last pixel. A set top
     * bit makes the shuffle give zero. */
    const __m256i red =
        _mm256_or_si256(_mm256_setr_epi32(0, 3, 6, 9, 4, 7, 10, 13), _mm256_set1_epi32(~0xff));
    for (size_t i = 0; i < count; i += LINE, in += (size_t)3 * LINE) {
        const __m256i first = _mm256_loadu2_m128i((const void *)(in + 8), (const void *)in);
        const __m256i second =
            _mm256_loadu2_m128i((const void *)(in + 32), (const void *)(in + 24));
        for (int channel = 0; channel < 3; channel++) {
            const __m256i pick = _mm256_add_epi32(red, _mm256_set1_epi32(channel));
            float *plane = out + (size_t)channel * count + i;
            _mm256_stream_ps(plane, units_of(_mm256_shuffle_epi8(first, pick)));
            _mm256_stream_ps(plane + LANES, units_of(_mm256_shuffle_epi8(second, pick)));
        }
    }
    _mm_sfence();
    return true;
}

/* Callers pass `channels` as a constant, so that the compiler turns this loop into byte
 * shuffles. */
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

/* Takes pairs of the outer bytes, and the middle bytes widened to 16 bits. */
static inline __m256i smooth_half(__m256i outer, __m256i middle, __m256i weight)
{
    const __m256i change = _mm256_sub_epi16(_mm256_maddubs_epi16(outer, _mm256_set1_epi8(1)),
                                            _mm256_add_epi16(middle, middle));
    return _mm256_add_epi16(middle, _mm256_mulhrs_epi16(change, weight));
}

/* The last vector is moved back to overlap the one before it. */
static void smooth(uint8_t *out, const uint8_t *before, const uint8_t *middle, const uint8_t *after,
                   size_t count, uint16_t weight)
{
    if (count < VECTOR_BYTES) {
        pixels_smooth(out, before, middle, after, count, weight);
        return;
    }
    const __m256i scaled = _mm256_set1_epi16((int16_t)(weight << 7)), zero = _mm256_setzero_si256();
    for (size_t next = 0; next < count; next += VECTOR_BYTES) {
        const size_t i = MIN(next, count - VECTOR_BYTES);
        const __m256i a = _mm256_loadu_si256((const void *)(before + i));
        const __m256i b = _mm256_loadu_si256((const void *)(middle + i));
        const __m256i c = _mm256_loadu_si256((const void *)(after + i));
        const __m256i low =
            smooth_half(_mm256_unpacklo_epi8(a, c), _mm256_unpacklo_epi8(b, zero), scaled);
        const __m256i high =
            smooth_half(_mm256_unpackhi_epi8(a, c), _mm256_unpackhi_epi8(b, zero), scaled);
        _mm256_storeu_si256((void *)(out + i), _mm256_packus_epi16(low, high));
    }
}

void pixels_use_avx2(pixel_kernels *kernels)
{
    *kernels = (pixel_kernels){.clear_out = clear_out,
                               .copy_out = copy_out,
                               .to_float16 = to_float16,
                               .to_float32 = to_float32,
                               .to_float64 = to_float64,
                               .split = split,
                               .rgb_to_planes = rgb_to_planes,
                               .gather = pixels_gather_avx2,
                               .bilinear = bilinear_sample_avx2,
                               .bilinear_quad = bilinear_quad_avx2,
                               .smooth = smooth,
                               .streams = true};
}
