/* Every CPU level is held to the same oracle, bit for bit, and so to each other. */
#include "base/dtype.h"
#include "raster/pixels.h"
#include "support/check.h"
#include "support/half.h"

enum { GUARD = 64, UNTOUCHED = 0xa5 };

static const navpack_dtype dtypes[] = {NAVPACK_UINT8, NAVPACK_FLOAT16, NAVPACK_FLOAT32,
                                       NAVPACK_FLOAT64};

static void put_expected(void *out, size_t at, navpack_dtype dtype, uint8_t level)
{
    const float unit = (float)level / 255.0F;
    switch (dtype) {
    case NAVPACK_FLOAT16: ((uint16_t *)out)[at] = nearest_half(unit); break;
    case NAVPACK_FLOAT32: ((float *)out)[at] = unit; break;
    case NAVPACK_FLOAT64: ((double *)out)[at] = unit; break;
    default: ((uint8_t *)out)[at] = level; break;
    }
}

/* The output starts `shift` elements after an aligned address, with a guard on each side. */
static void check_conversion(const image *in, navpack_dtype dtype, bool first, size_t shift)
{
    const size_t channels = (size_t)in->channels, values = image_bytes(in);
    const size_t start = GUARD + shift * dtype_size(dtype);
    const size_t room = ROUND_UP(start + values * dtype_size(dtype) + GUARD, GUARD);
    uint8_t *expected = aligned_alloc(GUARD, room), *found = aligned_alloc(GUARD, room);
    require(expected && found);
    memset(expected, UNTOUCHED, room);
    for (size_t i = 0; i < values; i++) {
        const size_t at = first ? i % channels * (values / channels) + i / channels : i;
        put_expected(expected + start, at, dtype, in->pixels[i]);
    }
    for (cpu_level level = CPU_PORTABLE; level <= cpu_best_level(); level++) {
        const pixel_kernels kernels = pixels_kernels(level);
        memset(found, UNTOUCHED, room);
        pixels_convert(&kernels, found + start, dtype, first, in);
        if (memcmp(found, expected, room) != 0)
            fail_msg("level %d, %s, %dx%dx%d, channels first %d, shift %zu", (int)level,
                     dtype_name(dtype), in->height, in->width, in->channels, first, shift);
    }
    free(expected);
    free(found);
}

static void check_size(int width, int height, size_t shift)
{
    const int channel_counts[] = {1, 3, 4};
    for (size_t c = 0; c < COUNT_OF(channel_counts); c++) {
        image in = {width, height, channel_counts[c], NULL};
        in.pixels = malloc(image_bytes(&in));
        require(in.pixels);
        fill_with_noise(in.pixels, image_bytes(&in), (uint64_t)width);
        for (size_t d = 0; d < COUNT_OF(dtypes); d++) {
            check_conversion(&in, dtypes[d], false, shift);
            check_conversion(&in, dtypes[d], true, shift);
        }
        free(in.pixels);
    }
}

TEST(the_float16_oracle_agrees_with_numpy)
{
    assert_int_equal(nearest_half(1 / 255.0F), 0x1c04);
    assert_int_equal(nearest_half(128 / 255.0F), 0x3804);
    assert_int_equal(nearest_half(1), 0x3c00);
}

TEST(every_byte_becomes_its_quotient_by_255)
{
    uint8_t levels[256];
    for (size_t i = 0; i < sizeof levels; i++)
        levels[i] = (uint8_t)i;
    for (size_t d = 0; d < COUNT_OF(dtypes); d++)
        check_conversion(&(image){256, 1, 1, levels}, dtypes[d], false, 0);
}

TEST(every_small_size_converts_at_any_alignment)
{
    const size_t shifts[] = {0, 1, 3, 8, 15};
    for (int width = 1; width <= 100; width++) {
        for (size_t i = 0; i < COUNT_OF(shifts); i++)
            check_size(width, 1, shifts[i]);
    }
}

TEST(large_images_convert_whole)
{
    check_size(64, 64, 0);
    check_size(4097, 1, 1);
    check_size(101, 91, 5);
    check_size(512, 512, 0);
}

TEST(clearing_touches_only_its_own_bytes_at_any_alignment)
{
    _Alignas(GUARD) uint8_t found[4 * GUARD], expected[sizeof found];
    for (cpu_level level = CPU_PORTABLE; level <= cpu_best_level(); level++) {
        for (size_t start = 0; start <= GUARD; start++) {
            for (size_t count = 0; count <= sizeof found / 2; count++) {
                memset(expected, UNTOUCHED, sizeof expected);
                memcpy(found, expected, sizeof found);
                memset(expected + start, 0, count);
                pixels_kernels(level).clear_out(found + start, count);
                assert_memory_equal(found, expected, sizeof found);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_float16_oracle_agrees_with_numpy),
        cmocka_unit_test(every_byte_becomes_its_quotient_by_255),
        cmocka_unit_test(every_small_size_converts_at_any_alignment),
        cmocka_unit_test(large_images_convert_whole),
        cmocka_unit_test(clearing_touches_only_its_own_bytes_at_any_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
