/* What a batch holds, read from the committed packs of format version 1. */
#include <math.h>

#include <pthread.h>

#include <navpack/pack.h>

#include "support/fixture.h"
#include "support/half.h"

typedef void batch_check(const navpack_batch *batch, const navpack_reader_options *options);

static void check_epoch_of_both_stores(navpack_reader_options options, batch_check *check)
{
    const char *const packs[] = {RAW_PACK, PNG_PACK};
    for (size_t i = 0; i < 2; i++) {
        navpack_reader *reader = open_train(packs[i], &options);
        int64_t samples = 0;
        for (int64_t step = 0; step < navpack_reader_length(reader); step++) {
            navpack_batch *batch = next_batch(reader);
            check(batch, &options);
            samples += navpack_batch_size(batch);
            navpack_batch_release(batch);
        }
        assert_int_equal(samples, SAMPLES);
        assert_epoch_ends(reader);
        navpack_reader_close(reader);
    }
}

static int64_t longest(const navpack_batch *batch, const char *key)
{
    int most = 0;
    for (int64_t row = 0; row < navpack_batch_size(batch); row++) {
        const int size = cJSON_GetArraySize(expected_value(batch_indices(batch)[row], key));
        most = size > most ? size : most;
    }
    return most;
}

static void check_words(const navpack_batch *batch, const navpack_reader_options *options)
{
    const int64_t width = options->pad == NAVPACK_PAD_MAX ? MAX_LEN : longest(batch, "command");
    const int64_t *ids = tensor_data(batch, "token_ids", NAVPACK_INT64, SHAPE(width));
    const char *const *words = tensor_data(batch, "command", NAVPACK_STRING, SHAPE(width));
    const int64_t *lengths = tensor_data(batch, "length", NAVPACK_INT64, SCALAR);
    for (int64_t row = 0; row < navpack_batch_size(batch); row++) {
        const int64_t sample = batch_indices(batch)[row];
        assert_int_equal(lengths[row], expected_value(sample, "length")->valueint);
        for (int i = 0; i < width; i++) {
            const cJSON *id = cJSON_GetArrayItem(expected_value(sample, "token_ids"), i);
            const cJSON *word = cJSON_GetArrayItem(expected_value(sample, "command"), i);
            assert_int_equal(ids[row * width + i], id ? id->valueint : 1);
            assert_string_equal(words[row * width + i], word ? word->valuestring : "<PAD>");
        }
    }
}

static void check_texts(const navpack_batch *batch, const char *name)
{
    const char *const *texts = tensor_data(batch, name, NAVPACK_STRING, SCALAR);
    for (int64_t row = 0; row < navpack_batch_size(batch); row++)
        assert_string_equal(texts[row],
                            expected_value(batch_indices(batch)[row], name)->valuestring);
}

static void check_positions(const navpack_batch *batch, const char *name)
{
    const int64_t *found = tensor_data(batch, name, NAVPACK_INT64, SHAPE(2));
    for (int64_t i = 0; i < 2 * navpack_batch_size(batch); i++) {
        const cJSON *position = expected_value(batch_indices(batch)[i / 2], name);
        assert_int_equal(found[i], (int64_t)cJSON_GetArrayItem(position, (int)(i % 2))->valueint);
    }
}

static void check_usual_fields(const navpack_batch *batch, const navpack_reader_options *options)
{
    assert_pictures(batch);
    check_words(batch, options);
    check_texts(batch, "id");
    check_texts(batch, "instruction");
    check_positions(batch, "start_position");
    check_positions(batch, "goal_position");
    const bool *valid = tensor_data(batch, "valid", NAVPACK_BOOL, SCALAR);
    for (int64_t row = 0; row < navpack_batch_size(batch); row++)
        assert_true(valid[row]);
    /* The fixtures store neither, so these are the defaults. */
    const bool *has_path = tensor_data(batch, "has_path", NAVPACK_BOOL, SCALAR);
    const float *heading = tensor_data(batch, "start_heading", NAVPACK_FLOAT32, SCALAR);
    for (int64_t row = 0; row < navpack_batch_size(batch); row++)
        assert_true(has_path[row] && isnan(heading[row]));
    assert_non_null(navpack_batch_tensor(batch, "transform"));
    assert_non_null(navpack_batch_tensor_at(batch, 13));
    assert_null(navpack_batch_tensor_at(batch, 14));
}

TEST(the_usual_fields_hold_the_models_values_at_any_batch_size)
{
    check_epoch_of_both_stores(default_options(), check_usual_fields);
    navpack_reader_options options = shuffled_options();
    for (options.batch_size = 1; options.batch_size <= SAMPLES + 1; options.batch_size++) {
        options.threads = 1 + (int32_t)options.batch_size % 4;
        options.prefetch = 1 + (int32_t)options.batch_size % 5;
        check_epoch_of_both_stores(options, check_usual_fields);
    }
}

TEST(words_can_be_padded_to_max_len)
{
    navpack_reader_options options = default_options();
    options.pad = NAVPACK_PAD_MAX;
    check_epoch_of_both_stores(options, check_words);
}

static void check_value(const void *data, int64_t at, navpack_dtype dtype, uint8_t level)
{
    const float unit = (float)level / 255.0F;
    switch (dtype) {
    case NAVPACK_FLOAT16: assert_int_equal(((const uint16_t *)data)[at], nearest_half(unit)); break;
    case NAVPACK_FLOAT32: assert_true(((const float *)data)[at] == unit); break;
    case NAVPACK_FLOAT64: assert_true(((const double *)data)[at] == unit); break;
    default: assert_int_equal(((const uint8_t *)data)[at], level); break;
    }
}

static void check_images(const navpack_batch *batch, const navpack_reader_options *options)
{
    const bool first = options->channels_first;
    const void *data =
        tensor_data(batch, "input_image", options->image_dtype,
                    first ? SHAPE(CHANNELS, SIDE, SIDE) : SHAPE(SIDE, SIDE, CHANNELS));
    for (int64_t row = 0; row < navpack_batch_size(batch); row++) {
        uint8_t levels[IMAGE_VALUES];
        expected_image(batch_indices(batch)[row], levels);
        for (int64_t i = 0; i < IMAGE_VALUES; i++) {
            const int64_t at = first ? i % CHANNELS * PIXELS + i / CHANNELS : i;
            check_value(data, row * IMAGE_VALUES + at, options->image_dtype, levels[i]);
        }
    }
}

TEST(images_come_in_every_type_and_layout)
{
    const navpack_dtype dtypes[] = {NAVPACK_UINT8, NAVPACK_FLOAT16, NAVPACK_FLOAT32,
                                    NAVPACK_FLOAT64};
    navpack_reader_options options = shuffled_options();
    for (size_t i = 0; i < 8; i++) {
        options.image_dtype = dtypes[i / 2];
        options.channels_first = i % 2;
        check_epoch_of_both_stores(options, check_images);
    }
}

static void check_patches(const navpack_batch *batch, const navpack_reader_options *options)
{
    const int64_t patch = options->patch_size, side = SIDE / patch;
    const uint8_t *found = tensor_data(batch, "path_patches", NAVPACK_UINT8, SHAPE(side, side));
    for (int64_t row = 0; row < navpack_batch_size(batch); row++) {
        uint8_t mask[PIXELS], patches[PIXELS] = {0};
        expected_mask(batch_indices(batch)[row], mask);
        for (int i = 0; i < PIXELS; i++)
            patches[i / SIDE / patch * side + i % SIDE / patch] |= mask[i];
        assert_memory_equal(found + row * side * side, patches, (size_t)(side * side));
    }
}

TEST(a_patch_is_set_if_it_holds_any_path_pixel)
{
    navpack_reader_options options = default_options();
    for (options.patch_size = 1; options.patch_size <= SIDE; options.patch_size *= 2)
        check_epoch_of_both_stores(options, check_patches);
}

static void check_paths_and_meta(const navpack_batch *batch, const navpack_reader_options *options)
{
    (void)options;
    const int64_t width = longest(batch, "path");
    const float *points = tensor_data(batch, "path", NAVPACK_FLOAT32, SHAPE(width, 2));
    const int64_t *lengths = tensor_data(batch, "path_length", NAVPACK_INT64, SCALAR);
    const char *const *metas = tensor_data(batch, "meta", NAVPACK_STRING, SCALAR);
    for (int64_t row = 0; row < navpack_batch_size(batch); row++) {
        const cJSON *path = expected_value(batch_indices(batch)[row], "path");
        assert_int_equal(lengths[row], cJSON_GetArraySize(path));
        for (int i = 0; i < 2 * width; i++) {
            const cJSON *number = cJSON_GetArrayItem(cJSON_GetArrayItem(path, i / 2), i % 2);
            assert_true(*points++ == (number ? (float)number->valuedouble : 0));
        }
        cJSON *meta = cJSON_Parse(metas[row]);
        assert_true(cJSON_Compare(meta, expected_value(batch_indices(batch)[row], "meta"), true));
        cJSON_Delete(meta);
    }
    assert_null(navpack_batch_tensor(batch, "input_image"));
    assert_null(navpack_batch_tensor_at(batch, 4));
}

TEST(only_the_named_fields_are_given)
{
    navpack_reader_options options = default_options();
    options.fields = (const char *const[]){"index", "path", "meta", NULL};
    check_epoch_of_both_stores(options, check_paths_and_meta);
}

static void *release(void *batch)
{
    navpack_batch_release(batch);
    return NULL;
}

TEST(kept_batches_outlive_later_ones_and_their_reader)
{
    const navpack_reader_options options = shuffled_options();
    navpack_reader *reader = open_train(RAW_PACK, &options);
    navpack_batch *kept[EPOCHS];
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        kept[epoch] = next_batch(reader);
        for (int step = 1; step < STEPS; step++)
            navpack_batch_release(next_batch(reader));
        assert_epoch_ends(reader);
    }
    navpack_reader_close(reader);

    pthread_t threads[EPOCHS];
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        assert_int_equal(batch_indices(kept[epoch])[0], expected_at(epoch, 0));
        check_usual_fields(kept[epoch], &options);
        assert_int_equal(pthread_create(&threads[epoch], NULL, release, kept[epoch]), 0);
    }
    for (int epoch = 0; epoch < EPOCHS; epoch++)
        pthread_join(threads[epoch], NULL);
}

TEST(what_the_caller_writes_into_a_batch_never_comes_back)
{
    navpack_reader *reader = open_train(RAW_PACK, NULL);
    for (int step = 0; step < EPOCHS * STEPS; step++) {
        navpack_batch *batch = next_batch(reader);
        const size_t rows = (size_t)navpack_batch_size(batch);
        assert_pictures(batch);
        memset(navpack_batch_tensor(batch, "input_image")->data, 9, rows * IMAGE_VALUES);
        memset(navpack_batch_tensor(batch, "path_state")->data, 9, rows * PIXELS);
        navpack_batch_release(batch);
        if (step % STEPS == STEPS - 1)
            assert_epoch_ends(reader);
    }
    navpack_reader_close(reader);
}

TEST(a_pack_tells_its_splits_and_tokens)
{
    navpack_pack *pack;
    assert_ok(navpack_pack_open(&pack, RAW_PACK, NULL));
    assert_string_equal(navpack_pack_split(pack, 0), "train");
    assert_null(navpack_pack_split(pack, 3));
    assert_int_equal(navpack_pack_samples(pack, "train"), SAMPLES);
    assert_int_equal(navpack_pack_samples(pack, "test"), 0);
    assert_true(navpack_pack_samples(pack, "unseen") == -1);
    assert_non_null(strstr(navpack_pack_manifest(pack), "\"version\": 1"));

    assert_string_equal(navpack_pack_token(pack, 0), "<UNK>");
    assert_string_equal(navpack_pack_token(pack, 1), "<PAD>");
    int64_t id = 2;
    for (const cJSON *word = expected_vocabulary()->child; word; word = word->next)
        assert_string_equal(navpack_pack_token(pack, id++), word->valuestring);
    assert_int_equal(navpack_pack_token_count(pack), id);
    assert_null(navpack_pack_token(pack, id));
    assert_null(navpack_pack_token(pack, -1));
    navpack_pack_close(pack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_fields_hold_the_models_values_at_any_batch_size),
        cmocka_unit_test(words_can_be_padded_to_max_len),
        cmocka_unit_test(images_come_in_every_type_and_layout),
        cmocka_unit_test(a_patch_is_set_if_it_holds_any_path_pixel),
        cmocka_unit_test(only_the_named_fields_are_given),
        cmocka_unit_test(kept_batches_outlive_later_ones_and_their_reader),
        cmocka_unit_test(what_the_caller_writes_into_a_batch_never_comes_back),
        cmocka_unit_test(a_pack_tells_its_splits_and_tokens),
    };
    return cmocka_run_group_tests(tests, fixture_load, fixture_unload);
}
