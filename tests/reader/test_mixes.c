#include "support/fixture.h"

static const char *const packs[] = {RAW_PACK, PNG_PACK}, *const splits[] = {"train", "train"};

/* Counts each sample of an epoch, by its part and its place. */
static void count_epoch(navpack_reader *reader, int counts[2][SAMPLES])
{
    for (int64_t step = 0; step < navpack_reader_length(reader); step++) {
        navpack_batch *batch = next_batch(reader);
        const int64_t *parts = tensor_data(batch, "source", NAVPACK_INT64, SCALAR);
        assert_pictures(batch);
        for (int64_t row = 0; row < navpack_batch_size(batch); row++)
            counts[parts[row]][batch_indices(batch)[row]]++;
        navpack_batch_release(batch);
    }
    assert_epoch_ends(reader);
}

TEST(a_mix_gives_each_part_its_share_of_right_pictures)
{
    navpack_reader *reader;
    const navpack_reader_options options = shuffled_options();
    int counts[2][SAMPLES] = {{0}};
    assert_ok(navpack_reader_open_mix(&reader, packs, splits, (double[]){2, 9}, 2, &options, NULL));
    for (int epoch = 0; epoch < SAMPLES; epoch++)
        count_epoch(reader, counts);
    navpack_reader_close(reader);
    for (int position = 0; position < SAMPLES; position++) {
        assert_int_equal(counts[0][position], 4);
        assert_int_equal(counts[1][position], 18);
    }
}

TEST(indices_number_a_mix_through_and_need_not_outlive_the_opening)
{
    navpack_reader *reader;
    navpack_reader_options options = default_options();
    int64_t places[] = {SAMPLES + 3, 5};
    int counts[2][SAMPLES] = {{0}};
    options.indices = (navpack_indices){places, 2};
    assert_ok(navpack_reader_open_mix(&reader, packs, splits, NULL, 2, &options, NULL));
    places[0] = places[1] = 0;
    count_epoch(reader, counts);
    navpack_reader_close(reader);
    assert_memory_equal(counts, ((int[2][SAMPLES]){{[5] = 1}, {[3] = 1}}), sizeof counts);
}

TEST(a_mix_that_cannot_be_opened_leaves_no_reader)
{
    navpack_reader *reader;
    navpack_error error;
    const char *const others[] = {RAW_PACK, FIXTURES "/pack-v2"}, *const unnamed[] = {"train",
                                                                                      NULL};
    assert_status(navpack_reader_open_mix(&reader, others, splits, NULL, 2, NULL, &error),
                  NAVPACK_ERROR_USAGE);
    assert_mentions(&error, "cannot be mixed");
    assert_status(navpack_reader_open_mix(&reader, packs, unnamed, NULL, 2, NULL, &error),
                  NAVPACK_ERROR_USAGE);
    assert_status(navpack_reader_open_mix(&reader, NULL, NULL, NULL, 0, NULL, &error),
                  NAVPACK_ERROR_USAGE);
    assert_null(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mix_gives_each_part_its_share_of_right_pictures),
        cmocka_unit_test(indices_number_a_mix_through_and_need_not_outlive_the_opening),
        cmocka_unit_test(a_mix_that_cannot_be_opened_leaves_no_reader),
    };
    return cmocka_run_group_tests(tests, fixture_load, fixture_unload);
}
