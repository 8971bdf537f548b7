/* Inference from C: new inputs come out as the pack's own did. */
#include <math.h>

#include <navpack/prepare.h>

#include "support/fixture.h"

static int open_pack(void **state)
{
    navpack_pack *pack;
    const navpack_status status = navpack_pack_open(&pack, RAW_PACK, NULL);
    *state = pack;
    return status == NAVPACK_OK ? fixture_load(state) : -1;
}

static int close_pack(void **state)
{
    navpack_pack_close(*state);
    return fixture_unload(state);
}

static const char *instruction_of(int64_t sample)
{
    return cJSON_GetStringValue(expected_value(sample, "instruction"));
}

static void assert_ids(int64_t sample, const int64_t *ids, size_t count)
{
    const cJSON *expected = expected_value(sample, "token_ids");
    assert_int_equal(count, cJSON_GetArraySize(expected));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(ids[i], cJSON_GetArrayItem(expected, (int)i)->valueint);
}

TEST(encode_gives_the_ids_of_the_build)
{
    int64_t ids[MAX_LEN];
    size_t count;
    for (int64_t sample = 0; sample < SAMPLES; sample++) {
        assert_ok(navpack_pack_encode(*state, instruction_of(sample), ids, MAX_LEN, &count, NULL));
        assert_ids(sample, ids, count);
    }
}

TEST(short_buffers_are_filled_and_no_more)
{
    int64_t ids[] = {-1, -1};
    size_t count;
    assert_ok(navpack_pack_encode(*state, "qq qq qq", ids, 1, &count, NULL));
    assert_true(count == 3 && ids[0] == 0 && ids[1] == -1);

    const int64_t padded[] = {0, 0, 1};
    char text[] = "................";
    assert_ok(navpack_pack_decode(*state, padded, 3, NULL, 0, &count, NULL));
    assert_int_equal(count, strlen("<UNK> <UNK>"));
    assert_ok(navpack_pack_decode(*state, padded, 3, text, 4, &count, NULL));
    assert_memory_equal(text, "<UN\0.", 5);
    assert_ok(navpack_pack_decode(*state, padded, 3, text, sizeof text, &count, NULL));
    assert_string_equal(text, "<UNK> <UNK>");
}

TEST(bad_text_and_ids_are_refused)
{
    navpack_error error;
    int64_t id = navpack_pack_token_count(*state);
    size_t count;
    assert_status(navpack_pack_decode(*state, &id, 1, NULL, 0, &count, &error),
                  NAVPACK_ERROR_USAGE);
    assert_mentions(&error, "no token");
    assert_true(navpack_pack_encode(*state, "go \xff", &id, 1, &count, &error) != NAVPACK_OK);
    assert_mentions(&error, "UTF-8");
}

TEST(prepare_gives_a_sample_from_its_own_inputs)
{
    uint8_t pixels[IMAGE_VALUES];
    for (int64_t sample = 0; sample < SAMPLES; sample++) {
        expected_image(sample, pixels);
        navpack_input input = NAVPACK_INPUT_INIT;
        input.pixels = pixels;
        input.width = input.height = SIDE;
        input.channels = CHANNELS;
        input.instruction = instruction_of(sample);
        input.start = (const double[]){25, 60};
        input.bounds = (const double[]){0, 0, 100, 100};
        input.heading = &(const double){90};
        navpack_batch *batch;
        assert_ok(navpack_pack_prepare(*state, &input, NULL, &batch, NULL));

        assert_int_equal(navpack_batch_size(batch), 1);
        assert_memory_equal(
            tensor_data(batch, "input_image", NAVPACK_UINT8, SHAPE(SIDE, SIDE, CHANNELS)), pixels,
            sizeof pixels);
        const int64_t length =
            *(const int64_t *)tensor_data(batch, "length", NAVPACK_INT64, SCALAR);
        assert_ids(sample, tensor_data(batch, "token_ids", NAVPACK_INT64, SHAPE(length)),
                   (size_t)length);
        const int64_t *start = tensor_data(batch, "start_position", NAVPACK_INT64, SHAPE(2));
        assert_true(start[0] == 9 && start[1] == 4);
        const float *heading = tensor_data(batch, "start_heading", NAVPACK_FLOAT32, SCALAR);
        assert_true(fabs(*heading - M_PI_2) < 1e-6);
        assert_null(navpack_batch_tensor(batch, "path_state"));
        navpack_batch_release(batch);
    }
}

TEST(a_failed_prepare_gives_no_batch)
{
    navpack_input input = NAVPACK_INPUT_INIT;
    navpack_batch *batch;
    navpack_error error;
    input.image_path = RAW_PACK "/absent.png";
    assert_status(navpack_pack_prepare(*state, &input, NULL, &batch, &error),
                  NAVPACK_ERROR_NOT_FOUND);
    assert_mentions(&error, "absent.png");
    assert_null(batch);
    input.struct_size = 0;
    assert_status(navpack_pack_prepare(*state, &input, NULL, &batch, &error), NAVPACK_ERROR_USAGE);
    assert_mentions(&error, "NAVPACK_INPUT_INIT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encode_gives_the_ids_of_the_build),
        cmocka_unit_test(short_buffers_are_filled_and_no_more),
        cmocka_unit_test(bad_text_and_ids_are_refused),
        cmocka_unit_test(prepare_gives_a_sample_from_its_own_inputs),
        cmocka_unit_test(a_failed_prepare_gives_no_batch),
    };
    return cmocka_run_group_tests(tests, open_pack, close_pack);
}
