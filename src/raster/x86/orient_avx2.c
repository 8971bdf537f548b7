/* The AVX2 kernel that rotates and mirrors RGB maps. Pixels are widened to four bytes, moved as
 * 32-bit elements, and narrowed again. A strip of rows is assembled in the L1 cache and then copied
 * out in order. */
#include <immintrin.h>

#include "raster/pixels.h"

enum { RGB = 3, STRIP_ROWS = 16, MAX_WIDTH = 1024, STRIP_STRIDE = MAX_WIDTH * RGB + 64 };
enum { PREFETCH_ROWS = 2 * STRIP_ROWS };

typedef uint8_t strip[STRIP_ROWS][STRIP_STRIDE];

/* Loads four pixels from each address. Reads four bytes past them. */
static inline __m256i load_pixels(const uint8_t *low, const uint8_t *high)
{
    const __m128i widen = _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1);
    return _mm256_shuffle_epi8(_mm256_loadu2_m128i((const void *)high, (const void *)low),
                               _mm256_broadcastsi128_si256(widen));
}

/* Stores eight pixels. Overwrites eight bytes past them. */
static inline void store_pixels(uint8_t *out, __m256i pixels)
{
    const __m128i narrow = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1);
    const __m256i halves = _mm256_shuffle_epi8(pixels, _mm256_broadcastsi128_si256(narrow));
    _mm256_storeu_si256((void *)out, _mm256_permutevar8x32_epi32(
                                         halves, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 7, 7)));
}

/* Copies a row in reverse order. `last` points to the source row's last pixel. */
static void reverse_row(uint8_t *out, const uint8_t *last, ptrdiff_t size)
{
    for (ptrdiff_t x = 0; x < size; x += 8) {
        const __m256i pixels = load_pixels(last - (x + 3) * RGB, last - (x + 7) * RGB);
        store_pixels(out + x * RGB, _mm256_shuffle_epi32(pixels, _MM_SHUFFLE(0, 1, 2, 3)));
    }
}

/* Four pixels of each of eight source rows become eight pixels of four rows of the strip. */
static inline void transpose_block(uint8_t *out, const uint8_t *in, ptrdiff_t stride)
{
    const __m256i a = load_pixels(in, in + 4 * stride),
                  b = load_pixels(in + stride, in + 5 * stride);
    const __m256i c = load_pixels(in + 2 * stride, in + 6 * stride),
                  d = load_pixels(in + 3 * stride, in + 7 * stride);
    const __m256i ab_low = _mm256_unpacklo_epi32(a, b), ab_high = _mm256_unpackhi_epi32(a, b);
    const __m256i cd_low = _mm256_unpacklo_epi32(c, d), cd_high = _mm256_unpackhi_epi32(c, d);
    store_pixels(out, _mm256_unpacklo_epi64(ab_low, cd_low));
    store_pixels(out += STRIP_STRIDE, _mm256_unpackhi_epi64(ab_low, cd_low));
    store_pixels(out += STRIP_STRIDE, _mm256_unpacklo_epi64(ab_high, cd_high));
    store_pixels(out + STRIP_STRIDE, _mm256_unpackhi_epi64(ab_high, cd_high));
}

/* Fills row i of the strip with the source column that starts i pixels after `first`. The hardware
 * prefetcher does not follow reads down a column, so this also prefetches the column at `later`. */
static void transpose_strip(strip rows, const uint8_t *first, const uint8_t *later,
                            ptrdiff_t stride, ptrdiff_t size)
{
    for (ptrdiff_t x = 0; x < size; x += 8) {
        for (ptrdiff_t i = 0; i < 8; i++)
            _mm_prefetch(later + (x + i) * stride, _MM_HINT_T1);
        for (ptrdiff_t i = 0; i < STRIP_ROWS; i += 4)
            transpose_block(rows[i] + x * RGB, first + x * stride + i * RGB, stride);
    }
}

/* Uses streaming stores if the row consists of whole cache lines. It typically does, since most map
 * sizes are multiples of 64. */
static void stream_row(uint8_t *out, const uint8_t *row, size_t bytes)
{
    if (((uintptr_t)out | bytes) % 64 != 0) {
        memcpy(out, row, bytes);
        return;
    }
    for (size_t i = 0; i < bytes; i += sizeof(__m256i))
        _mm256_stream_si256((void *)(out + i), _mm256_load_si256((const void *)(row + i)));
}

void pixels_gather_avx2(uint8_t *out, const image *in, pixel_walk walk)
{
    const ptrdiff_t size = in->width;
    if (in->channels != RGB || size % STRIP_ROWS != 0 || size > MAX_WIDTH || walk.across == 1) {
        pixels_gather(out, in, walk);
        return;
    }
    _Alignas(64) strip rows;
    const bool transposed = walk.across != -1, backward = transposed && walk.down < 0;
    for (ptrdiff_t top = 0; top < size; top += STRIP_ROWS) {
        const uint8_t *first =
            in->pixels + (walk.origin + (top + (backward ? STRIP_ROWS - 1 : 0)) * walk.down) * RGB;
        const ptrdiff_t ahead = top + PREFETCH_ROWS < size ? PREFETCH_ROWS * walk.down * RGB : 0;
        if (transposed)
            transpose_strip(rows, first, first + ahead, walk.across * RGB, size);
        for (ptrdiff_t i = 0; i < STRIP_ROWS; i++) {
            if (!transposed)
                reverse_row(rows[0], first + i * walk.down * RGB, size);
            stream_row(out + (top + i) * size * RGB,
                       rows[!transposed ? 0
                            : backward  ? STRIP_ROWS - 1 - i
                                        : i],
                       (size_t)size * RGB);
        }
    }
    _mm_sfence();
}
