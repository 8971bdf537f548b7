/* Crops and layers from C, on the packs that fixtures/make_pack_v2.py describes. */
#include <math.h>

#include <navpack/prepare.h>

#include "support/fixture.h"

#define NATIVE_PACK FIXTURES "/pack-v2"

enum { VIEW = 8 };

static navpack_reader_options cropping(void)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.crop.extent = options.image_size = VIEW;
    options.crop.heading_up = true;
    options.threads = 3;
    return options;
}

/* The first sample's agent is at x = `x` and y = 6, and faces right, across two tiles. */
static void assert_view(const navpack_batch *batch, int x)
{
    const uint8_t *map = tensor_data(batch, "input_image", NAVPACK_UINT8, SHAPE(VIEW, VIEW, 3));
    const uint16_t *rooms = tensor_data(batch, "layers/rooms", NAVPACK_UINT16, SHAPE(VIEW, VIEW));
    for (int at = 0; at < VIEW * VIEW; at++, map += 3) {
        const int column = x + VIEW / 2 - 1 - at / VIEW, row = 6 - VIEW / 2 + at % VIEW;
        assert_int_equal(map[0], 3 * column);
        assert_int_equal(map[1], 20 * row);
        assert_int_equal(rooms[at], 1000 * (row / 2 * 2) + column / 2 * 2);
    }
}

TEST(an_epoch_has_views_from_the_agent)
{
    const char *const packs[] = {NATIVE_PACK, NATIVE_PACK "-png"};
    const navpack_reader_options options = cropping();
    for (size_t i = 0; i < 2; i++) {
        navpack_reader *reader = open_train(packs[i], &options);
        navpack_batch *batch = next_batch(reader);
        double middle[] = {VIEW / 2.0, VIEW / 2.0};
        assert_view(batch, 64);
        assert_ok(navpack_batch_to_world(batch, 1, middle, 1, NULL));
        assert_true(fabs(middle[0] - 10.5) < 1e-9 && fabs(middle[1] - 3.25) < 1e-9);
        assert_status(navpack_batch_to_world(batch, 2, middle, 1, NULL), NAVPACK_ERROR_USAGE);
        navpack_batch_release(batch);
        navpack_reader_close(reader);
    }
}

TEST(take_puts_the_agent_anywhere)
{
    const navpack_reader_options options = cropping();
    navpack_reader *reader = open_train(NATIVE_PACK, &options);
    navpack_batch *batch;
    navpack_error error;
    const int64_t indices[] = {1, 0};
    double positions[] = {20, 6, 0, 0}, headings[] = {90, 0};
    assert_ok(navpack_reader_take(reader, indices, 2, positions, headings, &batch, NULL));
    assert_view(batch, 20);
    navpack_batch_release(batch);
    headings[1] = NAN;
    assert_status(navpack_reader_take(reader, indices, 2, NULL, headings, &batch, &error),
                  NAVPACK_ERROR_USAGE);
    assert_null(batch);
    assert_mentions(&error, "a heading must be finite");
    navpack_reader_close(reader);
}

TEST(a_crop_with_no_extent_is_refused)
{
    navpack_reader_options options = cropping();
    navpack_reader *reader;
    navpack_error error;
    const double extents[] = {0, -1, NAN};
    for (size_t i = 0; i < 3; i++) {
        options.crop.extent = extents[i];
        assert_status(navpack_reader_open(&reader, NATIVE_PACK, "train", &options, &error),
                      NAVPACK_ERROR_USAGE);
        assert_mentions(&error, "extent");
    }
}

TEST(prepare_takes_layers_and_an_input_of_the_first_release)
{
    uint8_t map[12][70][3];
    uint16_t rooms[6][35];
    for (int row = 0; row < 12; row++) {
        for (int column = 0; column < 70; column++) {
            memcpy(map[row][column], (uint8_t[]){(uint8_t)(3 * column), (uint8_t)(20 * row), 0}, 3);
            rooms[row / 2][column / 2] = (uint16_t)(1000 * (row / 2 * 2) + column / 2 * 2);
        }
    }
    const navpack_tensor array = {NULL, rooms, NAVPACK_UINT16, 2, {6, 35}};
    const navpack_layer layers[] = {{"rooms", NULL, &array}, {0}};
    const double start[] = {30, 6}, heading = 90;
    const navpack_reader_options options = cropping();
    navpack_input input = {sizeof input, NULL,  &map[0][0][0], 70,       12,    3,
                           NULL,         start, NULL,          &heading, layers};
    navpack_pack *pack;
    navpack_batch *batch;
    assert_ok(navpack_pack_open(&pack, NATIVE_PACK, NULL));
    assert_ok(navpack_pack_prepare(pack, &input, &options, &batch, NULL));
    assert_view(batch, 30);
    navpack_batch_release(batch);

    input.struct_size = offsetof(navpack_input, layers);
    assert_ok(navpack_pack_prepare(pack, &input, &options, &batch, NULL));
    assert_null(navpack_batch_tensor(batch, "layers/rooms"));
    navpack_batch_release(batch);
    navpack_pack_close(pack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_epoch_has_views_from_the_agent),
        cmocka_unit_test(take_puts_the_agent_anywhere),
        cmocka_unit_test(a_crop_with_no_extent_is_refused),
        cmocka_unit_test(prepare_takes_layers_and_an_input_of_the_first_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
