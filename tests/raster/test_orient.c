/* The kernels that move pixels, at every CPU level. */
#include "raster/pixels.h"
#include "support/check.h"

enum { GUARD = 64, UNTOUCHED = 0xa5 };

/* Follows one pixel through a mirroring and then through each counterclockwise turn. */
static size_t moved_index(size_t index, size_t size, orientation change)
{
    size_t row = index / size, column = change.flipped ? size - 1 - index % size : index % size;
    for (int turn = 0; turn < change.turns; turn++) {
        const size_t old_row = row;
        row = size - 1 - column;
        column = old_row;
    }
    return row * size + column;
}

static void check_orientation(const image *in, orientation change)
{
    const size_t size = (size_t)in->width, channels = (size_t)in->channels;
    const size_t room = GUARD + image_bytes(in) + GUARD;
    uint8_t *expected = malloc(room), *found = malloc(room);
    require(expected && found);
    memset(expected, UNTOUCHED, room);
    for (size_t index = 0; index < size * size; index++)
        memcpy(expected + GUARD + moved_index(index, size, change) * channels,
               in->pixels + index * channels, channels);
    for (cpu_level level = CPU_PORTABLE; level <= cpu_best_level(); level++) {
        const pixel_kernels kernels = pixels_kernels(level);
        memset(found, UNTOUCHED, room);
        pixels_orient(&kernels, found + GUARD, in, change);
        if (memcmp(found, expected, room) != 0)
            fail_msg("level %d, size %zu, %zu channels, %d turns, flipped %d", (int)level, size,
                     channels, change.turns, change.flipped);
    }
    free(expected);
    free(found);
}

static void check_size(int size)
{
    const int channel_counts[] = {1, 3, 4};
    for (size_t c = 0; c < COUNT_OF(channel_counts); c++) {
        image in = {size, size, channel_counts[c], NULL};
        in.pixels = malloc(image_bytes(&in) + PIXELS_SLACK);
        require(in.pixels);
        fill_with_noise(in.pixels, image_bytes(&in) + PIXELS_SLACK, (uint64_t)size);
        for (int i = 0; i < 8; i++)
            check_orientation(&in, (orientation){i % 4, i >= 4});
        free(in.pixels);
    }
}

TEST(every_size_takes_the_eight_symmetries)
{
    for (int size = 1; size <= 72; size++)
        check_size(size);
    check_size(129);
    check_size(512);
}

TEST(a_copy_is_exact_at_any_length_and_alignment)
{
    enum { LONGEST = 400 };
    uint8_t in[LONGEST + 1], expected[LONGEST + 2 * GUARD], found[sizeof expected];
    fill_with_noise(in, sizeof in, 1);
    for (cpu_level level = CPU_PORTABLE; level <= cpu_best_level(); level++) {
        const pixel_kernels kernels = pixels_kernels(level);
        for (size_t count = 0; count <= LONGEST; count++) {
            for (size_t shift = 0; shift < GUARD; shift++) {
                memset(expected, UNTOUCHED, sizeof expected);
                memset(found, UNTOUCHED, sizeof found);
                memcpy(expected + shift, in + count % 2, count);
                kernels.copy_out(found + shift, in + count % 2, count);
                assert_memory_equal(found, expected, sizeof found);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_takes_the_eight_symmetries),
        cmocka_unit_test(a_copy_is_exact_at_any_length_and_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
