#include <png.h>

#include "codec/image.h"
#include "codec/png_decode.h"
#include "codec/png_filter.h"
#include "codec/png_libpng.h"
#include "support/check.h"

enum { PAETH = 4, FILTERS = 5, MAX_BYTES = 2048, ROW_ROOM = MAX_BYTES + PNG_FILTER_SLACK };

/* As the PNG specification has it. */
static int predict(int filter, int left, int up, int corner)
{
    const int estimate = left + up - corner;
    const int to_left = abs(estimate - left), to_up = abs(estimate - up);
    const int to_corner = abs(estimate - corner);
    const int nearest = to_left <= to_up && to_left <= to_corner ? left
                        : to_up <= to_corner                     ? up
                                                                 : corner;
    const int predictions[FILTERS] = {0, left, up, (left + up) / 2, nearest};
    return predictions[filter];
}

static void check_round_trip(int filter, const uint8_t *row, const uint8_t *above, size_t size,
                             size_t step)
{
    static uint8_t filtered[ROW_ROOM], restored[ROW_ROOM];
    for (size_t i = 0; i < size; i++) {
        const int left = i < step ? 0 : row[i - step], corner = i < step ? 0 : above[i - step];
        filtered[i] = (uint8_t)(row[i] - predict(filter, left, above[i], corner));
    }
    assert_true(png_unfilter(filter, restored, filtered, above, size, step));
    assert_int_equal(memcmp(restored, row, size), 0);
}

TEST(every_filter_is_undone_at_every_width)
{
    uint8_t row[ROW_ROOM] = {0}, above[ROW_ROOM] = {0};
    for (size_t width = 1; width <= 70; width++) {
        fill_with_noise(row, 4 * width + PNG_FILTER_SLACK, width);
        fill_with_noise(above, 4 * width + PNG_FILTER_SLACK, ~width);
        for (int filter = 0; filter < FILTERS; filter++) {
            check_round_trip(filter, row, above, 3 * width, 3);
            check_round_trip(filter, row, above, 4 * width, 4);
        }
    }
}

/* Pixels come in pairs. The first of each supplies `left` and `corner` to the second. */
TEST(paeth_is_right_for_all_three_neighbours)
{
    uint8_t row[ROW_ROOM] = {0}, above[ROW_ROOM] = {0};
    for (int left = 0; left < 256; left++)
        row[left / 4 * 8 + left % 4] = (uint8_t)left;
    for (int pair = 0; pair < 256 * 256; pair++) {
        const uint8_t corner = (uint8_t)(pair / 256), up = (uint8_t)pair;
        const uint8_t both[8] = {corner, corner, corner, corner, up, up, up, up};
        for (size_t i = 0; i < 512; i += sizeof both)
            memcpy(above + i, both, sizeof both);
        check_round_trip(PAETH, row, above, 512, 4);
    }
}

TEST(an_unknown_filter_is_refused)
{
    uint8_t rows[3][ROW_ROOM] = {{0}};
    assert_false(png_unfilter(FILTERS, rows[0], rows[1], rows[2], 3, 3));
}

static void append(png_structp writer, png_bytep data, size_t size)
{
    buffer_append(png_get_io_ptr(writer), data, size);
}

/* A small buffer makes libpng spread the data over many chunks. */
static void write_png(const image *picture, int filters, buffer *out)
{
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(writer);
    png_set_write_fn(writer, out, append, NULL);
    png_set_compression_buffer_size(writer, 100);
    png_set_IHDR(writer, info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8,
                 picture->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(writer, 0, filters);
    png_write_info(writer, info);
    for (ptrdiff_t y = 0; y < picture->height; y++)
        png_write_row(writer, picture->pixels + y * picture->width * picture->channels);
    png_write_end(writer, info);
    png_destroy_write_struct(&writer, &info);
}

static void check_decoders(const image *original, int filters)
{
    buffer bytes = {0}, scratch = {0};
    png_file file;
    write_png(original, filters, &bytes);
    assert_ok(png_file_inspect(buffer_span(&bytes), &file, NULL));
    const int channel_counts[] = {1, 3, 4};
    for (size_t c = 0; c < COUNT_OF(channel_counts); c++) {
        image fast = {file.width, file.height, channel_counts[c], NULL}, plain = fast;
        fast.pixels = malloc(image_bytes(&fast));
        plain.pixels = malloc(image_bytes(&plain));
        assert_ok(png_file_decode(&file, &fast, &scratch, NULL));
        assert_ok(png_file_decode_any(&file, &plain, &scratch, NULL));
        assert_memory_equal(fast.pixels, plain.pixels, image_bytes(&plain));
        if (fast.channels == original->channels)
            assert_memory_equal(fast.pixels, original->pixels, image_bytes(original));
        free(fast.pixels);
        free(plain.pixels);
    }
    buffer_free(&bytes);
    buffer_free(&scratch);
}

TEST(the_fast_decoder_agrees_with_libpng)
{
    const int filters[] = {PNG_FILTER_NONE, PNG_FILTER_SUB,   PNG_FILTER_UP,
                           PNG_FILTER_AVG,  PNG_FILTER_PAETH, PNG_ALL_FILTERS};
    uint8_t pixels[40 * 9 * 4];
    fill_with_noise(pixels, sizeof pixels, 1);
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        for (int width = 1; width <= 40; width++) {
            check_decoders(&(image){width, 1 + width % 9, 3, pixels}, filters[i]);
            check_decoders(&(image){width, 1 + width % 9, 4, pixels}, filters[i]);
        }
    }
}

TEST(a_file_cut_or_garbled_anywhere_fails_inspection)
{
    uint8_t pixels[8 * 8 * 3];
    buffer bytes = {0};
    png_file file;
    fill_with_noise(pixels, sizeof pixels, 2);
    write_png(&(image){8, 8, 3, pixels}, PNG_ALL_FILTERS, &bytes);
    for (size_t i = 0; i < bytes.size; i++) {
        assert_status(png_file_inspect((span){bytes.data, i}, &file, NULL), NAVPACK_ERROR_DATA);
        bytes.data[i] ^= 4;
        assert_status(png_file_inspect(buffer_span(&bytes), &file, NULL), NAVPACK_ERROR_DATA);
        bytes.data[i] ^= 4;
    }
    buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_filter_is_undone_at_every_width),
        cmocka_unit_test(paeth_is_right_for_all_three_neighbours),
        cmocka_unit_test(an_unknown_filter_is_refused),
        cmocka_unit_test(the_fast_decoder_agrees_with_libpng),
        cmocka_unit_test(a_file_cut_or_garbled_anywhere_fails_inspection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
