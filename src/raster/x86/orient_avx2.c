/* The AVX2 kernel that rotates and mirrors RGB maps. Pixels are widened to four bytes, moved as
 * 32-bit elements, and narrowed again. They are assembled in the L1 cache, and then copied out with
 * streaming stores. The source is always read in order of its rows, so that it can be
 * prefetched. */
#include <immintrin.h>

#include "raster/pixels.h"

enum { RGB = 3, PAGE_BYTES = 4096, MAX_WIDTH = 1024, STRIP_STRIDE = MAX_WIDTH * RGB + 64 };

/* A transposition reads a band of BAND_ROWS source rows at a time. That gives whole cache lines of
 * every output row, which are written STRIP_ROWS rows at a time. */
enum { BAND_ROWS = 64, STRIP_ROWS = 16 };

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

/* Copies a row in reverse order, and prefetches as much from a page further on. */
static void reverse_row(uint8_t *out, const uint8_t *row, ptrdiff_t size)
{
    const uint8_t *last = row + (size - 1) * RGB;
    for (ptrdiff_t x = 0; x < size; x += 8) {
        _mm_prefetch(row + PAGE_BYTES + x * RGB, _MM_HINT_T1);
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

/* Uses streaming stores if the row consists of whole cache lines. It typically does, since most map
 * sizes are multiples of 64. */
static void stream_row(uint8_t *out, const uint8_t *row, size_t bytes)
{
    if (((uintptr_t)out | bytes) % 64 != 0) {
        memcpy(out, row, bytes);
        return;
    }
    for (size_t i = 0; i < bytes; i += sizeof(__m256i))
        _mm256_stream_si256((void *)(out + i), _mm256_loadu_si256((const void *)(row + i)));
}

/* For the orientations in which each output row is a source row, in order or reversed. */
static void mirror(uint8_t *out, const image *in, pixel_walk walk)
{
    const ptrdiff_t size = in->width, row_bytes = size * RGB;
    _Alignas(CACHE_LINE) uint8_t reversed[STRIP_STRIDE];
    for (ptrdiff_t i = 0; i < size; i++) {
        const uint8_t *row = in->pixels + i * row_bytes;
        if (walk.across < 0)
            reverse_row(reversed, row, size);
        for (ptrdiff_t x = 0; walk.across > 0 && x < row_bytes; x += (ptrdiff_t)CACHE_LINE)
            _mm_prefetch(row + PAGE_BYTES + x, _MM_HINT_T1);
        stream_row(out + (walk.down > 0 ? i : size - 1 - i) * row_bytes,
                   walk.across < 0 ? reversed : row, (size_t)row_bytes);
    }
}

/* Writes `width` columns of every output row, starting at column `left`. They come from a band of
 * as many source rows. Meanwhile it prefetches the band that starts at `later`. */
static void transpose_band(uint8_t *out, const image *in, pixel_walk walk, ptrdiff_t left,
                           ptrdiff_t width, const uint8_t *later)
{
    const ptrdiff_t size = in->width, stride = walk.across * RGB;
    const bool backward = walk.down < 0;
    _Alignas(CACHE_LINE) uint8_t strip[STRIP_ROWS][STRIP_STRIDE];
    for (ptrdiff_t top = 0; top < size; top += STRIP_ROWS) {
        const ptrdiff_t first_row = top + (backward ? STRIP_ROWS - 1 : 0);
        const uint8_t *first =
            in->pixels + (walk.origin + first_row * walk.down) * RGB + left * stride;
        for (ptrdiff_t x = 0; x < width; x += 8) {
            for (size_t i = 0; i < (size_t)8 * STRIP_ROWS * RGB / CACHE_LINE;
                 i++, later += CACHE_LINE)
                _mm_prefetch(later, _MM_HINT_T1);
            for (ptrdiff_t i = 0; i < STRIP_ROWS; i += 4)
                transpose_block(strip[i] + x * RGB, first + x * stride + i * RGB, stride);
        }
        for (ptrdiff_t i = 0; i < STRIP_ROWS; i++)
            stream_row(out + ((top + i) * size + left) * RGB,
                       strip[backward ? STRIP_ROWS - 1 - i : i], (size_t)width * RGB);
    }
}

static void transpose(uint8_t *out, const image *in, pixel_walk walk)
{
    const ptrdiff_t size = in->width, width = size % BAND_ROWS == 0 ? BAND_ROWS : size;
    for (ptrdiff_t left = 0; left < size; left += width) {
        const ptrdiff_t next = MIN(left + width, size - width);
        const ptrdiff_t next_row = walk.across > 0 ? next : size - width - next;
        transpose_band(out, in, walk, left, width, in->pixels + next_row * size * RGB);
    }
}

void pixels_gather_avx2(uint8_t *out, const image *in, pixel_walk walk)
{
    if (in->channels != RGB || in->width % STRIP_ROWS != 0 || in->width > MAX_WIDTH)
        pixels_gather(out, in, walk);
    else if (walk.across == 1 || walk.across == -1)
        mirror(out, in, walk);
    else
        transpose(out, in, walk);
    _mm_sfence();
}
