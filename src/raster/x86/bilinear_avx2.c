/* The AVX2 bilinear kernel, which computes eight pixels at a time. One load fetches two horizontal
 * neighbours with all their channels. Plain loads are faster here than gather instructions. */
#include <immintrin.h>

#include "raster/pixels.h"

enum { LANES = 8, STRIP = 8 * LANES };

/* For each of STRIP output pixels: the byte offset of its top left source pixel, and the weights of
 * its upper and lower source pixels, each as a (left, right) pair of 16-bit numbers. */
typedef struct strip {
    _Alignas(32) uint32_t offsets[STRIP];
    __m256i upper[STRIP / LANES], lower[STRIP / LANES];
} strip;

static inline __m256i clamped_coordinates(uint32_t start, const uint32_t *steps, int pixels)
{
    const __m256i sum = _mm256_add_epi32(_mm256_set1_epi32((int32_t)start),
                                         _mm256_loadu_si256((const void *)steps));
    return _mm256_min_epi32(_mm256_max_epi32(sum, _mm256_setzero_si256()),
                            _mm256_set1_epi32((pixels - 1) * BILINEAR_ONE));
}

static inline void compute_weights(strip *out, size_t group, const bilinear_row *line, size_t first,
                                   int channels)
{
    const area covers = line->part->covers;
    const __m256i one = _mm256_set1_epi32(BILINEAR_ONE),
                  fraction_mask = _mm256_set1_epi32(BILINEAR_ONE - 1);
    const __m256i row =
        clamped_coordinates(line->row, line->downs + first, covers.bottom - covers.top);
    const __m256i column =
        clamped_coordinates(line->column, line->acrosses + first, covers.right - covers.left);
    const __m256i down = _mm256_and_si256(row, fraction_mask),
                  across = _mm256_and_si256(column, fraction_mask);
    const __m256i both = _mm256_mulhrs_epi16(_mm256_add_epi32(down, down), across);
    const __m256i right = _mm256_sub_epi32(across, both);
    out->upper[group] = _mm256_or_si256(_mm256_sub_epi32(_mm256_sub_epi32(one, down), right),
                                        _mm256_slli_epi32(right, 16));
    out->lower[group] = _mm256_or_si256(_mm256_sub_epi32(down, both), _mm256_slli_epi32(both, 16));
    const __m256i offsets = _mm256_add_epi32(
        _mm256_mullo_epi32(_mm256_srli_epi32(row, BILINEAR_BITS),
                           _mm256_set1_epi32((int32_t)line->part->stride)),
        _mm256_madd_epi16(_mm256_srli_epi32(column, BILINEAR_BITS), _mm256_set1_epi32(channels)));
    _mm256_store_si256((void *)&out->offsets[group * LANES], offsets);
}

/* For output pixels i and i + 4, returns each channel's weighted sum of two horizontal neighbours.
 * `offsets` points to the entry of pixel i. */
static inline __m256i along_row(const uint8_t *row, const uint32_t *offsets, __m256i weights,
                                int channels)
{
    const __m256i pairs = _mm256_add_epi32(
        _mm256_set1_epi32((int32_t)(0x80008000U + ((unsigned)channels << 16))),
        _mm256_setr_epi32(0, 0x10001, 0x20002, 0x30003, 0, 0x10001, 0x20002, 0x30003));
    const __m256i bytes = _mm256_loadu2_m128i((const void *)(row + offsets[LANES / 2]),
                                              (const void *)(row + *offsets));
    return _mm256_madd_epi16(_mm256_shuffle_epi8(bytes, pairs), weights);
}

/* Adds the upper and lower rows. The result keeps one fractional bit for rounding. */
static inline __m256i two_pixels(const uint8_t *pixels, size_t stride, const uint32_t *offsets,
                                 __m256i upper, __m256i lower, int channels)
{
    return _mm256_srli_epi32(_mm256_add_epi32(along_row(pixels, offsets, upper, channels),
                                              along_row(pixels + stride, offsets, lower, channels)),
                             BILINEAR_BITS - 1);
}

static inline __m256i rounded(__m256i first, __m256i second)
{
    return _mm256_avg_epu16(_mm256_packus_epi32(first, second), _mm256_setzero_si256());
}

/* Eight pixels, with four 16-bit values for each, of which the first `channels` are meaningful. */
typedef struct wide_pixels {
    __m256i first, second;
} wide_pixels;

static inline wide_pixels eight_pixels(const uint8_t *pixels, size_t stride, const strip *from,
                                       size_t group, int channels)
{
#define PIXELS(i)                                                                                  \
    two_pixels(pixels, stride, &from->offsets[group * LANES + (i)],                                \
               _mm256_shuffle_epi32(from->upper[group], (i)*0x55),                                 \
               _mm256_shuffle_epi32(from->lower[group], (i)*0x55), channels)
    return (wide_pixels){rounded(PIXELS(0), PIXELS(1)), rounded(PIXELS(2), PIXELS(3))};
#undef PIXELS
}

/* Divides by a number of taps, which is 1 or 4, and rounds halves up. */
static inline __m256i mean_of(__m256i sum, int taps)
{
    return taps == 1 ? sum : _mm256_mulhrs_epi16(sum, _mm256_set1_epi16((int16_t)(0x8000 / taps)));
}

static inline void store(uint8_t *out, __m256i pixels, int channels)
{
    if (channels == 4) {
        _mm256_storeu_si256((void *)out, pixels);
        return;
    }
    const __m128i kept = channels == 3
                             ? _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0)
                             : _mm_setr_epi8(0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    const __m256i joined =
        _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(pixels, _mm256_broadcastsi128_si256(kept)),
                                    channels == 3 ? _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0)
                                                  : _mm256_setr_epi32(0, 4, 0, 0, 0, 0, 0, 0));
    if (channels == 1) {
        _mm_storel_epi64((void *)out, _mm256_castsi256_si128(joined));
        return;
    }
    _mm_storeu_si128((void *)out, _mm256_castsi256_si128(joined));
    _mm_storel_epi64((void *)(out + 16), _mm256_extracti128_si256(joined, 1));
}

/* Writes the mean of `taps` rows of samples, which differ only in their starting coordinates.
 *
 * It computes the weights for a whole strip first and stores them, so that the loads for many
 * pixels can then overlap. If the last group has fewer than eight pixels, it is moved back to
 * overlap the previous group. */
static inline __attribute__((always_inline)) void sample(uint8_t *out, const bilinear_row *lines,
                                                         int taps, int channels)
{
    const uint8_t *pixels = lines->part->pixels;
    const size_t stride = lines->part->stride, count = lines->count;
    strip weights[BILINEAR_QUAD];
    for (size_t first = 0; first < count; first += STRIP) {
        const size_t groups = DIVIDE_UP(MIN(count - first, STRIP), LANES);
        for (int tap = 0; tap < taps; tap++) {
            for (size_t group = 0; group < groups; group++)
                compute_weights(&weights[tap], group, &lines[tap],
                                MIN(first + group * LANES, count - LANES), channels);
        }
        for (size_t group = 0; group < groups; group++) {
            wide_pixels sum = eight_pixels(pixels, stride, &weights[0], group, channels);
            for (int tap = 1; tap < taps; tap++) {
                const wide_pixels next =
                    eight_pixels(pixels, stride, &weights[tap], group, channels);
                sum.first = _mm256_add_epi16(sum.first, next.first);
                sum.second = _mm256_add_epi16(sum.second, next.second);
            }
            store(out + MIN(first + group * LANES, count - LANES) * (size_t)channels,
                  _mm256_packus_epi16(mean_of(sum.first, taps), mean_of(sum.second, taps)),
                  channels);
        }
    }
}

void bilinear_sample_avx2(uint8_t *out, const bilinear_row *line)
{
    if (line->count < LANES)
        bilinear_sample(out, line);
    else if (line->part->pixel_bytes == 1)
        sample(out, line, 1, 1);
    else if (line->part->pixel_bytes == 3)
        sample(out, line, 1, 3);
    else
        sample(out, line, 1, 4);
}

bool bilinear_quad_avx2(uint8_t *out, const bilinear_row lines[BILINEAR_QUAD])
{
    if (lines->count < LANES || lines->part->pixel_bytes != 3)
        return false;
    sample(out, lines, BILINEAR_QUAD, 3);
    return true;
}
