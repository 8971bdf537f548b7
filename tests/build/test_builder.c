#include <cJSON.h>
#include <pthread.h>
#include <unistd.h>

#include <navpack/build.h>
#include <navpack/reader.h>

#include "support/check.h"
#include "support/scratch.h"

static navpack_builder *small_builder(void)
{
    navpack_builder *builder = navpack_builder_new();
    require(builder);
    assert_ok(navpack_builder_set(builder, "image-size", "32", NULL));
    assert_ok(navpack_builder_set(builder, "read_limit", "4", NULL));
    return builder;
}

/* The shape of the first batch's token ids, padded to max_len. */
static void assert_pack_gives(int64_t batch_size, int64_t max_len)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    navpack_reader *reader;
    navpack_batch *batch;
    options.pad = NAVPACK_PAD_MAX;
    assert_ok(navpack_reader_open(&reader, "pack", "train", &options, NULL));
    assert_ok(navpack_reader_next(reader, &batch, NULL));
    assert_int_equal(navpack_batch_tensor(batch, "token_ids")->shape[0], batch_size);
    assert_int_equal(navpack_batch_tensor(batch, "token_ids")->shape[1], max_len);
    assert_int_equal(navpack_batch_tensor(batch, "input_image")->shape[1], 32);
    navpack_batch_release(batch);
    navpack_reader_close(reader);
}

TEST(a_built_pack_follows_the_options_and_has_a_summary)
{
    navpack_builder *builder = small_builder();
    char value[] = "3";
    assert_ok(navpack_builder_set(builder, "batch-size", value, NULL));
    value[0] = '9';
    assert_ok(navpack_builder_set(builder, "max_len", value, NULL));
    assert_ok(navpack_builder_set(builder, "data-dir", DATA_SAMPLES, NULL));
    assert_null(navpack_builder_summary(builder));
    assert_ok(navpack_builder_run(builder, NULL, "pack", NULL));
    assert_pack_gives(3, 9);

    cJSON *summary = cJSON_Parse(navpack_builder_summary(builder));
    assert_true(cJSON_IsObject(summary));
    cJSON_Delete(summary);
    navpack_builder_free(builder);
}

TEST(wrong_options_and_folders_are_refused)
{
    navpack_builder *builder = small_builder();
    navpack_error error;
    assert_status(navpack_builder_set(builder, "bach-size", "3", &error), NAVPACK_ERROR_USAGE);
    assert_mentions(&error, "batch");
    assert_status(navpack_builder_set(builder, "compat", "perhaps", &error), NAVPACK_ERROR_USAGE);
    assert_mentions(&error, "compat");
    assert_status(navpack_builder_run(builder, NULL, "pack", NULL), NAVPACK_ERROR_USAGE);
    assert_status(navpack_builder_run(builder, "absent", "pack", &error), NAVPACK_ERROR_NOT_FOUND);
    assert_mentions(&error, "absent");
    navpack_builder_free(builder);
}

TEST(another_pack_is_a_conflict_until_overwrite_is_set)
{
    navpack_builder *builder = small_builder();
    assert_ok(navpack_builder_set(builder, "batch-size", "2", NULL));
    assert_ok(navpack_builder_run(builder, DATA_SAMPLES, "pack", NULL));
    assert_ok(navpack_builder_set(builder, "max-len", "7", NULL));
    assert_status(navpack_builder_run(builder, DATA_SAMPLES, "pack", NULL), NAVPACK_ERROR_CONFLICT);
    assert_null(navpack_builder_summary(builder));
    assert_pack_gives(2, 65);

    assert_ok(navpack_builder_set(builder, "overwrite", "true", NULL));
    assert_ok(navpack_builder_run(builder, DATA_SAMPLES, "pack", NULL));
    assert_pack_gives(2, 7);
    navpack_builder_free(builder);
}

typedef struct watcher {
    pthread_t thread;
    const char *cancel_in;
    bool misreported;
} watcher;

static bool watch(const navpack_progress *progress, void *context)
{
    watcher *seen = context;
    seen->misreported |= !pthread_equal(pthread_self(), seen->thread) ||
                         !(progress->fraction >= 0 && progress->fraction <= 1);
    return strcmp(progress->phase, seen->cancel_in) != 0;
}

TEST(a_cancelled_build_leaves_the_earlier_pack_whole)
{
    navpack_builder *builder = small_builder();
    assert_ok(navpack_builder_set(builder, "batch-size", "2", NULL));
    assert_ok(navpack_builder_run(builder, DATA_SAMPLES, "pack", NULL));
    assert_ok(navpack_builder_set(builder, "max-len", "7", NULL));
    assert_ok(navpack_builder_set(builder, "overwrite", "true", NULL));

    const char *const phases[] = {"collect", "finish"};
    for (size_t i = 0; i < 2; i++) {
        watcher seen = {pthread_self(), phases[i], false};
        navpack_builder_on_progress(builder, watch, &seen);
        assert_status(navpack_builder_run(builder, DATA_SAMPLES, "pack", NULL),
                      NAVPACK_ERROR_CANCELLED);
        assert_false(seen.misreported);
        assert_pack_gives(2, 65);
    }
    navpack_builder_on_progress(builder, NULL, NULL);
    assert_ok(navpack_builder_run(builder, DATA_SAMPLES, "pack", NULL));
    assert_pack_gives(2, 7);
    navpack_builder_free(builder);
}

static bool build_meanwhile(const navpack_progress *progress, void *outcome)
{
    (void)progress;
    navpack_builder *second = navpack_builder_new();
    *(navpack_status *)outcome = navpack_builder_run(second, DATA_SAMPLES, "pack", NULL);
    navpack_builder_free(second);
    return false;
}

TEST(a_folder_takes_one_build_at_a_time)
{
    navpack_builder *builder = small_builder();
    navpack_status second = NAVPACK_OK;
    navpack_builder_on_progress(builder, build_meanwhile, &second);
    assert_status(navpack_builder_run(builder, DATA_SAMPLES, "pack", NULL),
                  NAVPACK_ERROR_CANCELLED);
    assert_status(second, NAVPACK_ERROR_CONFLICT);
    assert_int_not_equal(access("pack/manifest.json", F_OK), 0);
    navpack_builder_free(builder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_built_pack_follows_the_options_and_has_a_summary),
        SCRATCH_TEST(wrong_options_and_folders_are_refused),
        SCRATCH_TEST(another_pack_is_a_conflict_until_overwrite_is_set),
        SCRATCH_TEST(a_cancelled_build_leaves_the_earlier_pack_whole),
        SCRATCH_TEST(a_folder_takes_one_build_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
