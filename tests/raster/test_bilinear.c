/* The bilinear kernels of all CPU levels produce the same, correct bits. */
#include <math.h>

#include "raster/pixels.h"
#include "support/check.h"

enum { MAX_PIXELS = 150, GUARD = 64, UNTOUCHED = 0xa5 };

static double exact(const region *part, int32_t row, int32_t column, size_t channel)
{
    const int last_row = part->covers.bottom - 1, last_column = part->covers.right - 1;
    const double y = CLAMP((double)row / BILINEAR_ONE, 0, last_row);
    const double x = CLAMP((double)column / BILINEAR_ONE, 0, last_column);
    double sum = 0;
    for (int r = (int)y; r <= MIN((int)y + 1, last_row); r++) {
        for (int c = (int)x; c <= MIN((int)x + 1, last_column); c++)
            sum += region_at(part, r, c)[channel] * (1 - fabs(y - r)) * (1 - fabs(x - c));
    }
    return sum;
}

/* Most coordinates lie on the part or just outside it. Every ninth may be anywhere. */
static void scatter(uint32_t *steps, int pixels, uint64_t seed)
{
    fill_with_noise((uint8_t *)steps, MAX_PIXELS * sizeof *steps, seed);
    for (size_t i = 0; i < MAX_PIXELS; i++) {
        if (i % 9)
            steps[i] = steps[i] % ((uint32_t)(pixels + 1) * BILINEAR_ONE) - BILINEAR_ONE;
    }
}

static void check_row(const region *part, size_t count)
{
    uint32_t downs[MAX_PIXELS], acrosses[MAX_PIXELS];
    uint8_t portable[4 * MAX_PIXELS + GUARD], found[sizeof portable];
    scatter(downs, part->covers.bottom, count);
    scatter(acrosses, part->covers.right, ~count);
    const bilinear_row line = {part, 77, (uint32_t)-5, downs, acrosses, count};
    memset(portable, UNTOUCHED, sizeof portable);
    bilinear_sample(portable, &line);
    for (size_t i = 0; i < count * part->pixel_bytes; i++) {
        const size_t pixel = i / part->pixel_bytes;
        assert_true(fabs(portable[i] - exact(part, (int32_t)(line.row + downs[pixel]),
                                             (int32_t)(line.column + acrosses[pixel]),
                                             i % part->pixel_bytes)) < 0.52);
    }
    for (cpu_level level = CPU_PORTABLE; level <= cpu_best_level(); level++) {
        memset(found, UNTOUCHED, sizeof found);
        pixels_kernels(level).bilinear(found, &line);
        assert_memory_equal(found, portable, sizeof found);
    }
}

static void check_quad(const region *part, size_t count)
{
    uint32_t downs[MAX_PIXELS], acrosses[MAX_PIXELS];
    uint8_t taps[BILINEAR_QUAD][4 * MAX_PIXELS], found[4 * MAX_PIXELS + GUARD];
    bilinear_row lines[BILINEAR_QUAD];
    scatter(downs, part->covers.bottom, count);
    scatter(acrosses, part->covers.right, ~count);
    for (uint32_t tap = 0; tap < BILINEAR_QUAD; tap++) {
        lines[tap] = (bilinear_row){part, tap * 3001, tap * 7919, downs, acrosses, count};
        bilinear_sample(taps[tap], &lines[tap]);
    }
    const pixel_kernels kernels = pixels_kernels(cpu_best_level());
    memset(found, UNTOUCHED, sizeof found);
    const bool written = kernels.bilinear_quad && kernels.bilinear_quad(found, lines);
    for (size_t i = 0; i < sizeof found; i++) {
        if (written && i < count * part->pixel_bytes)
            assert_int_equal(found[i], (taps[0][i] + taps[1][i] + taps[2][i] + taps[3][i] + 2) / 4);
        else
            assert_int_equal(found[i], UNTOUCHED);
    }
}

TEST(every_level_gives_the_nearest_whole_number_and_writes_nothing_else)
{
    static const int channels[] = {1, 3, 4}, sides[][2] = {{1, 1}, {2, 9}, {40, 33}, {3, 32768}};
    for (size_t c = 0; c < COUNT_OF(channels); c++) {
        for (size_t s = 0; s < COUNT_OF(sides); s++) {
            region part = region_packed((area){0, 0, sides[s][0], sides[s][1]}, NULL, channels[c]);
            const size_t readable = region_bytes(&part) + part.stride + PIXELS_SLACK;
            require(part.pixels = malloc(readable));
            fill_with_noise(part.pixels, readable, s);
            for (size_t count = 0; count <= MAX_PIXELS; count++) {
                check_row(&part, count);
                check_quad(&part, count);
            }
            free(part.pixels);
        }
    }
}

TEST(every_level_smooths_to_the_nearest_whole_number)
{
    uint8_t rows[3][MAX_PIXELS], found[MAX_PIXELS];
    fill_with_noise((uint8_t *)rows, sizeof rows, 1);
    for (cpu_level level = CPU_PORTABLE; level <= cpu_best_level(); level++) {
        for (uint16_t weight = 0; weight <= 64; weight++) {
            const size_t count = 2 * (size_t)weight + 1;
            pixels_kernels(level).smooth(found, rows[0], rows[1], rows[2], count, weight);
            for (size_t i = 0; i < count; i++) {
                const int sum =
                    (rows[0][i] + rows[2][i]) * weight + rows[1][i] * (256 - 2 * weight);
                assert_int_equal(found[i], (sum + 128) / 256);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_gives_the_nearest_whole_number_and_writes_nothing_else),
        cmocka_unit_test(every_level_smooths_to_the_nearest_whole_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
