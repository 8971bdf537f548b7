/* In the Sub, Average and Paeth filters, each pixel depends on the one to its left. So a row can
 * only be vectorized across the channels of one pixel, which share a small vector. */
#include "codec/png_filter.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

typedef int16_t pixel __attribute__((vector_size(16)));

#ifdef __SSE2__
static inline pixel load(const uint8_t *from)
{
    return (pixel)_mm_unpacklo_epi8(_mm_loadl_epi64((const void *)from), _mm_setzero_si128());
}

static inline void store(uint8_t *to, pixel channels)
{
    _mm_storel_epi64((void *)to, _mm_packus_epi16((__m128i)channels, (__m128i)channels));
}
#else
typedef uint8_t narrow_pixel __attribute__((vector_size(8)));

static inline pixel load(const uint8_t *from)
{
    narrow_pixel bytes;
    memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(bytes, pixel);
}

static inline void store(uint8_t *to, pixel channels)
{
    const narrow_pixel bytes = __builtin_convertvector(channels, narrow_pixel);
    memcpy(to, &bytes, sizeof bytes);
}
#endif

static inline pixel select_lanes(pixel condition, pixel yes, pixel no)
{
    return (yes & condition) | (no & ~condition);
}

/* The Paeth predictor picks the neighbour that is nearest to left + up - corner. As a function of
 * `left`, the result is `left` itself except within one interval. One part of that interval gives
 * `up`, and the other gives `corner`. The interval's bounds depend only on the row above, so little
 * of the work has to wait for the previous pixel. */
static inline pixel predict_paeth(pixel left, pixel up, pixel corner)
{
    const pixel slope = up - corner, rising = slope > 0;
    const pixel far = corner - 2 * slope;
    const pixel inside =
        (left > select_lanes(rising, far, up)) & (left < select_lanes(rising, up, far));
    const pixel turn = 2 * corner - slope;
    const pixel gives_corner = (left > ((turn + rising) >> 1)) ^ rising;
    return select_lanes(inside, select_lanes(gives_corner, corner, up), left);
}

static inline void unfilter_row(int filter, uint8_t *row, const uint8_t *filtered,
                                const uint8_t *above, size_t size, size_t pixel_bytes)
{
    pixel left = {0}, corner = {0};
    for (size_t i = 0; i < size; i += pixel_bytes) {
        const pixel up = load(above + i);
        if (filter == FILTER_AVERAGE)
            left = (left + up) >> 1;
        else if (filter == FILTER_PAETH)
            left = predict_paeth(left, up, corner);
        left = (left + load(filtered + i)) & UINT8_MAX;
        store(row + i, left);
        corner = up;
    }
}

bool png_unfilter(int filter, uint8_t *restrict row, const uint8_t *restrict filtered,
                  const uint8_t *restrict above, size_t size, size_t pixel_bytes)
{
    switch (filter) {
    case FILTER_NONE: memcpy(row, filtered, size); return true;
    case FILTER_SUB: unfilter_row(FILTER_SUB, row, filtered, above, size, pixel_bytes); return true;
    case FILTER_AVERAGE:
        unfilter_row(FILTER_AVERAGE, row, filtered, above, size, pixel_bytes);
        return true;
    case FILTER_PAETH:
        unfilter_row(FILTER_PAETH, row, filtered, above, size, pixel_bytes);
        return true;
    case FILTER_UP:
        for (size_t i = 0; i < size; i++)
            row[i] = (uint8_t)(filtered[i] + above[i]);
        return true;
    default: return false;
    }
}

#ifdef __SSE2__
static inline __m128i load_four(const uint8_t *from)
{
    int32_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return _mm_cvtsi32_si128(bytes);
}

static inline void store_four(uint8_t *to, __m128i bytes)
{
    const int32_t four = _mm_cvtsi128_si32(bytes);
    memcpy(to, &four, sizeof four);
}

static inline pixel widen_pair(__m128i low, __m128i high)
{
    return (pixel)_mm_unpacklo_epi8(_mm_unpacklo_epi32(low, high), _mm_setzero_si128());
}

/* The first row uses the lower half of the vector, and the second row the upper half. The second
 * row runs two pixels behind, so that the pixel above it is always ready. */
bool png_unfilter_pair(uint8_t *first, uint8_t *second, const uint8_t *filtered,
                       const uint8_t *above, size_t size, size_t pixel_bytes)
{
    const uint8_t *upper = filtered + 1, *lower = upper + size + 1;
    if (upper[-1] != FILTER_PAETH || lower[-1] != FILTER_PAETH)
        return false;
    const size_t lag = 2 * pixel_bytes;
    pixel left = {0}, corner = {0};
    __m128i last = _mm_setzero_si128(), before_last = last;
    for (size_t i = 0; i < size + lag; i += pixel_bytes) {
        const pixel up = widen_pair(load_four(above + i), before_last);
        const pixel change = widen_pair(load_four(upper + i),
                                        i < lag ? _mm_setzero_si128() : load_four(lower + i - lag));
        left = (predict_paeth(left, up, corner) + change) & UINT8_MAX;
        corner = up;
        before_last = last;
        last = _mm_packus_epi16((__m128i)left, (__m128i)left);
        store_four(first + i, last);
        if (i >= lag)
            store_four(second + i - lag, _mm_srli_epi64(last, 32));
    }
    return true;
}
#else
bool png_unfilter_pair(uint8_t *first, uint8_t *second, const uint8_t *filtered,
                       const uint8_t *above, size_t size, size_t pixel_bytes)
{
    (void)first, (void)second, (void)filtered, (void)above, (void)size, (void)pixel_bytes;
    return false;
}
#endif
