/* Fields that the reader has never heard of are collated, shrunk and turned by their roles. */
#include "dataset/single_sample.h"
#include "reader/batch_job.h"
#include "support/check.h"

enum { SIZE = 8 };

static const field new_fields[] = {
    {"door", NAVPACK_INT64, LAYOUT_FIXED, .ndim = 1, .shape = {2}, .role = ROLE_PIXEL,
     .traits = TRAIT_BATCHED},
    {"trees", NAVPACK_FLOAT64, LAYOUT_ROWS, .ndim = 1, .shape = {2}, .role = ROLE_POINTS,
     .traits = TRAIT_BATCHED},
    {"floors", NAVPACK_INT16, LAYOUT_ROWS, .role = ROLE_PLAIN, .traits = TRAIT_BATCHED},
    {"note", NAVPACK_UINT8, LAYOUT_ROWS, .role = ROLE_TEXT, .traits = TRAIT_ON_REQUEST},
};

static navpack_batch *batch_of(const navpack_reader_options *options, orientation change)
{
    static const int64_t door[] = {2, 6};
    static const double trees[] = {1.5, 2.5, 5, 0.25};
    static const int16_t floors[] = {-1, 0, 3};
    static manifest pack = {
        .folder = "memory",
        .settings = {.batch_size = 1, .max_len = 4, .mask = {.size = SIZE, .width = 1}}};
    const span cells[MAX_FIELDS] = {[STANDARD_FIELDS] = {door, sizeof door},
                                    {trees, sizeof trees},
                                    {floors, sizeof floors},
                                    span_of("upstairs")};
    schema_init(&pack.schema);
    for (size_t i = 0; i < COUNT_OF(new_fields); i++)
        schema_add(&pack.schema, &new_fields[i]);

    single_sample sample;
    reader_config config;
    reader_context context;
    batch_job job = {0};
    dataset *samples = single_sample_init(&sample, &pack, &(vocabulary){0}, cells);
    assert_status(config_make(&config, samples, options, NULL), NAVPACK_OK);
    assert_status(reader_context_open(&context, &config, NULL), NAVPACK_OK);
    assert_status(batch_job_begin(&job, &context, 1, NULL), NAVPACK_OK);
    job.draft.rows[0].change = change;
    assert_status(batch_job_reserve(&job, NULL), NAVPACK_OK);
    assert_status(batch_job_run(&job, NULL), NAVPACK_OK);
    navpack_batch *batch = batch_job_take(&job);
    batch_job_free(&job);
    reader_context_close(&context);
    config_free(&config);
    return batch;
}

#define assert_tensor(batch, name, type, ...)                                                      \
    assert_memory_equal(navpack_batch_tensor(batch, name)->data, ((type[]){__VA_ARGS__}),          \
                        sizeof((type[]){__VA_ARGS__}))

TEST(each_is_collated_with_its_length)
{
    navpack_batch *batch = batch_of(NULL, (orientation){0});
    assert_tensor(batch, "door", int64_t, 2, 6);
    assert_tensor(batch, "trees", float, 1.5F, 2.5F, 5, 0.25F);
    assert_tensor(batch, "trees_length", int64_t, 2);
    assert_tensor(batch, "floors", int16_t, -1, 0, 3);
    assert_tensor(batch, "floors_length", int64_t, 3);
    assert_null(navpack_batch_tensor(batch, "note"));
    navpack_batch_release(batch);
}

TEST(one_on_request_comes_when_it_is_named)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.fields = (const char *[]){"note", NULL};
    navpack_batch *batch = batch_of(&options, (orientation){0});
    assert_string_equal(*(const char **)navpack_batch_tensor(batch, "note")->data, "upstairs");
    assert_null(navpack_batch_tensor(batch, "door"));
    navpack_batch_release(batch);
}

/* On the halved canvas, NumPy's rot90 takes the pixel (r, c) to (3 - c, r). */
TEST(places_shrink_and_turn_and_plain_numbers_stay)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.image_size = SIZE / 2;
    navpack_batch *batch = batch_of(&options, (orientation){.turns = 1});
    assert_tensor(batch, "door", int64_t, 0, 1);
    assert_tensor(batch, "trees", float, 2.75F, 0.75F, 3.875F, 2.5F);
    assert_tensor(batch, "floors", int16_t, -1, 0, 3);
    navpack_batch_release(batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_is_collated_with_its_length),
        cmocka_unit_test(one_on_request_comes_when_it_is_named),
        cmocka_unit_test(places_shrink_and_turn_and_plain_numbers_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
