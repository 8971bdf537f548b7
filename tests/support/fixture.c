#include "support/fixture.h"

#include <stdio.h>

static cJSON *expected;

int fixture_load(void **state)
{
    (void)state;
    static char text[1 << 16];
    FILE *file = fopen(FIXTURES "/pack-v1.json", "rb");
    if (!file)
        return -1;
    expected = cJSON_ParseWithLength(text, fread(text, 1, sizeof text, file));
    return fclose(file) == 0 && expected ? 0 : -1;
}

int fixture_unload(void **state)
{
    (void)state;
    cJSON_Delete(expected);
    return 0;
}

static const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, key);
    require(found);
    return found;
}

const cJSON *expected_vocabulary(void)
{
    return member(expected, "vocab");
}

const cJSON *expected_value(int64_t sample, const char *key)
{
    return member(cJSON_GetArrayItem(member(expected, "train"), (int)sample), key);
}

static void read_hex(const char *text, uint8_t *out, size_t size)
{
    assert_int_equal(strlen(text), 2 * size);
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
}

void expected_image(int64_t sample, uint8_t out[IMAGE_VALUES])
{
    const char *name = expected_value(sample, "image")->valuestring;
    read_hex(member(member(expected, "images"), name)->valuestring, out, IMAGE_VALUES);
}

void expected_mask(int64_t sample, uint8_t out[PIXELS])
{
    read_hex(expected_value(sample, "mask")->valuestring, out, PIXELS);
}

int64_t expected_at(int epoch, int place)
{
    const cJSON *item =
        cJSON_GetArrayItem(cJSON_GetArrayItem(member(expected, "orders"), epoch), place);
    require(item);
    return item->valueint;
}

navpack_reader_options default_options(void)
{
    return (navpack_reader_options)NAVPACK_READER_OPTIONS_INIT;
}

navpack_reader_options shuffled_options(void)
{
    navpack_reader_options options = default_options();
    options.shuffle = true;
    options.seed = SEED;
    return options;
}

navpack_reader *open_train(const char *pack, const navpack_reader_options *options)
{
    navpack_reader *reader;
    navpack_error error;
    if (navpack_reader_open(&reader, pack, "train", options, &error) != NAVPACK_OK)
        fail_msg("%s", error.message);
    return reader;
}

navpack_batch *next_batch(navpack_reader *reader)
{
    navpack_batch *batch;
    navpack_error error = {.message = "the epoch is over"};
    if (navpack_reader_next(reader, &batch, &error) != NAVPACK_OK)
        fail_msg("%s", error.message);
    return batch;
}

void assert_epoch_ends(navpack_reader *reader)
{
    navpack_batch *batch;
    assert_status(navpack_reader_next(reader, &batch, NULL), NAVPACK_END);
    assert_null(batch);
}

const void *tensor_data(const navpack_batch *batch, const char *name, navpack_dtype dtype,
                        const int64_t *row_shape)
{
    const navpack_tensor *tensor = navpack_batch_tensor(batch, name);
    require(tensor);
    assert_string_equal(tensor->name, name);
    assert_int_equal(tensor->dtype, dtype);
    assert_int_equal(tensor->shape[0], navpack_batch_size(batch));
    int ndim = 1;
    for (; *row_shape >= 0; row_shape++)
        assert_int_equal(tensor->shape[ndim++], *row_shape);
    assert_int_equal(tensor->ndim, ndim);
    return tensor->data;
}

const int64_t *batch_indices(const navpack_batch *batch)
{
    return tensor_data(batch, "index", NAVPACK_INT64, SCALAR);
}

void assert_pictures(const navpack_batch *batch)
{
    const uint8_t *images =
        tensor_data(batch, "input_image", NAVPACK_UINT8, SHAPE(SIDE, SIDE, CHANNELS));
    const uint8_t *masks = tensor_data(batch, "path_state", NAVPACK_UINT8, SHAPE(SIDE, SIDE));
    for (int64_t row = 0; row < navpack_batch_size(batch); row++) {
        uint8_t image[IMAGE_VALUES], mask[PIXELS];
        expected_image(batch_indices(batch)[row], image);
        expected_mask(batch_indices(batch)[row], mask);
        assert_memory_equal(images + row * IMAGE_VALUES, image, sizeof image);
        assert_memory_equal(masks + row * PIXELS, mask, sizeof mask);
    }
}
