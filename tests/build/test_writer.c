#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include <navpack/writer.h>

#include "support/check.h"
#include "support/scratch.h"

static uint8_t pixels[4][4][3];
static float actions[3][2] = {{1, 2}, {3, 4}, {5, 6}};
static int16_t feature[2] = {-7, 9};
static const double route[] = {0.5, 1.25, 3, 2};

static const navpack_tensor map = {NULL, pixels, NAVPACK_UINT8, 3, {4, 4, 3}};
static const navpack_tensor steps[] = {{"actions", actions, NAVPACK_FLOAT32, 2, {3, 2}}, {0}};
static const navpack_tensor arrays[] = {{"clip", feature, NAVPACK_INT16, 1, {2}}, {0}};

static navpack_sample valid_sample(void)
{
    static const char *const tags[] = {"near", NULL};
    static const double heading = 90;
    navpack_sample sample = NAVPACK_SAMPLE_INIT;
    fill_with_noise(pixels[0][0], sizeof pixels, 1);
    sample.instruction = "say \"left\"";
    sample.image = &map;
    sample.path = route;
    sample.path_length = 2;
    sample.heading = &heading;
    sample.tags = tags;
    sample.meta = "{\"b\": 1, \"a\": [2]}";
    sample.steps = steps;
    sample.arrays = arrays;
    return sample;
}

static navpack_writer *open_writer(navpack_builder **builder)
{
    navpack_writer *writer;
    char folder[] = "pack";
    require(*builder = navpack_builder_new());
    assert_ok(navpack_builder_set(*builder, "image-size", "4", NULL));
    assert_ok(navpack_writer_open(&writer, *builder, folder, NULL));
    folder[0] = 'x';
    return writer;
}

static const void *values(const navpack_batch *batch, const char *name)
{
    const navpack_tensor *tensor = navpack_batch_tensor(batch, name);
    require(tensor);
    return tensor->data;
}

static void assert_pack_holds_one_valid_sample(void)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    navpack_reader *reader;
    navpack_batch *batch;
    options.tags = (const char *[]){"near", NULL};
    options.fields = (const char *[]){"id",   "instruction", "input_image", "path", "start_heading",
                                      "meta", "actions",     "arrays",      NULL};
    assert_ok(navpack_reader_open(&reader, "pack", "train", &options, NULL));
    assert_ok(navpack_reader_next(reader, &batch, NULL));
    assert_int_equal(navpack_batch_size(batch), 1);
    assert_string_equal(*(const char *const *)values(batch, "id"), "0");
    assert_string_equal(*(const char *const *)values(batch, "instruction"), "say \"left\"");
    assert_string_equal(*(const char *const *)values(batch, "meta"), "{\"a\": [2], \"b\": 1}");
    assert_memory_equal(values(batch, "input_image"), pixels, sizeof pixels);
    assert_memory_equal(values(batch, "path"), ((float[]){1.25F, 0.5F, 2, 3}), 4 * sizeof(float));
    assert_true(fabs(*(const float *)values(batch, "start_heading") - M_PI / 2) < 1e-6);
    assert_memory_equal(values(batch, "actions"), actions, sizeof actions);
    assert_memory_equal(values(batch, "arrays/clip"), feature, sizeof feature);
    navpack_batch_release(batch);
    navpack_reader_close(reader);
}

TEST(a_sample_is_read_as_it_was_written)
{
    navpack_builder *builder;
    navpack_writer *writer = open_writer(&builder);
    navpack_sample sample = valid_sample();
    assert_ok(navpack_writer_add(writer, &sample, NULL));
    sample.split = "val";
    assert_ok(navpack_writer_add(writer, &sample, NULL));
    assert_int_not_equal(access("pack/manifest.json", F_OK), 0);
    assert_ok(navpack_writer_finish(writer, NULL));
    assert_non_null(strstr(navpack_builder_summary(builder), "\"dev\""));
    navpack_builder_free(builder);
    assert_pack_holds_one_valid_sample();
}

#define assert_refused(writer, member, value, cause)                                               \
    do {                                                                                           \
        navpack_sample bad = valid_sample();                                                       \
        navpack_error error;                                                                       \
        bad.member = value;                                                                        \
        assert_true(navpack_writer_add(writer, &bad, &error) < 0);                                 \
        assert_mentions(&error, "sample 1: ");                                                     \
        assert_mentions(&error, cause);                                                            \
        assert_true(navpack_writer_add(writer, &bad, NULL) < 0);                                   \
    } while (0)

TEST(a_refused_sample_is_named_and_costs_nothing_else)
{
    navpack_builder *builder;
    navpack_writer *writer = open_writer(&builder);
    const navpack_sample sample = valid_sample();
    const navpack_tensor uneven[] = {steps[0], {"dones", feature, NAVPACK_INT16, 1, {2}}, {0}};
    const navpack_tensor huge[] = {{"clip", feature, NAVPACK_INT16, 2, {1LL << 32, 1LL << 32}},
                                   {0}};
    const navpack_tensor untyped[] = {{"clip", feature, (navpack_dtype)99, 1, {2}}, {0}};
    const double astray[] = {0, NAN, 1, 1}, endless = INFINITY;
    assert_ok(navpack_writer_add(writer, &sample, NULL));
    assert_refused(writer, struct_size, 8, "NAVPACK_SAMPLE_INIT");
    assert_refused(writer, instruction, "caf\xe9", "\"instruction\"");
    assert_refused(writer, id, "0", "\"0\"");
    assert_refused(writer, image_path, "map.png", "not both");
    assert_refused(writer, image, steps, "uint8");
    assert_refused(writer, path, astray, "finite");
    assert_refused(writer, path_length, SIZE_MAX, "the limit is");
    assert_refused(writer, heading, &endless, "finite");
    assert_refused(writer, meta, "{}, \"id\": 5", "\"meta\"");
    assert_refused(writer, steps, uneven, "\"dones\" needs one row for each step");
    assert_refused(writer, steps, NULL, "actions");
    assert_refused(writer, arrays, huge, "\"clip\" (int16) cannot be stored");
    assert_refused(writer, arrays, untyped, "\"clip\" (no type) cannot be stored");
    assert_ok(navpack_writer_finish(writer, NULL));
    navpack_builder_free(builder);
    assert_pack_holds_one_valid_sample();
}

TEST(a_discarded_or_empty_writer_leaves_the_earlier_pack_whole)
{
    navpack_builder *builder;
    navpack_writer *writer = open_writer(&builder);
    navpack_sample sample = valid_sample();
    navpack_error error;
    assert_ok(navpack_writer_add(writer, &sample, NULL));
    assert_ok(navpack_writer_finish(writer, NULL));

    assert_ok(navpack_builder_set(builder, "overwrite", "true", NULL));
    assert_ok(navpack_writer_open(&writer, builder, "pack", NULL));
    sample.instruction = "another";
    assert_ok(navpack_writer_add(writer, &sample, NULL));
    navpack_writer_discard(writer);
    assert_null(navpack_builder_summary(builder));

    assert_ok(navpack_writer_open(&writer, builder, "pack", NULL));
    assert_status(navpack_writer_finish(writer, &error), NAVPACK_ERROR_DATA);
    assert_mentions(&error, "none was added");

    assert_status(navpack_writer_open(&writer, builder, NULL, NULL), NAVPACK_ERROR_USAGE);
    assert_null(writer);
    navpack_writer_discard(writer);
    navpack_builder_free(builder);
    assert_pack_holds_one_valid_sample();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_sample_is_read_as_it_was_written),
        SCRATCH_TEST(a_refused_sample_is_named_and_costs_nothing_else),
        SCRATCH_TEST(a_discarded_or_empty_writer_leaves_the_earlier_pack_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
