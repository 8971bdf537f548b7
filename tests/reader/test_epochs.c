/* Which samples come when: epochs, ranks, resuming and forking. */
#include <sys/wait.h>
#include <unistd.h>

#include "support/fixture.h"

/* ThreadSanitizer and qemu stop a forked child that starts threads. That test is left out and not
 * skipped, since Meson takes the line that cmocka 1.1 prints for a skip as a failure. */
#if defined(__SANITIZE_THREAD__) || EMULATED
#define CHILD_MAY_START_THREADS false
#elif defined(__has_feature)
#define CHILD_MAY_START_THREADS (!__has_feature(thread_sanitizer))
#else
#define CHILD_MAY_START_THREADS true
#endif

/* The next batch holds `count` places of a shuffled epoch, `stride` apart. */
static void assert_next(navpack_reader *reader, int epoch, int first, int count, int stride)
{
    navpack_batch *batch = next_batch(reader);
    assert_int_equal(navpack_batch_size(batch), count);
    for (int row = 0; row < count; row++)
        assert_int_equal(batch_indices(batch)[row], expected_at(epoch, first + row * stride));
    navpack_batch_release(batch);
}

static void assert_rest_of_epoch(navpack_reader *reader, int epoch, int position)
{
    for (; position < SAMPLES; position += BATCH)
        assert_next(reader, epoch, position,
                    SAMPLES - position < BATCH ? SAMPLES - position : BATCH, 1);
    assert_epoch_ends(reader);
}

static navpack_reader *open_shuffled(void)
{
    const navpack_reader_options options = shuffled_options();
    return open_train(RAW_PACK, &options);
}

/* Closes `reader`, and gives a new one at the same position. */
static navpack_reader *resumed(navpack_reader *reader, navpack_reader_options options)
{
    navpack_reader *next = open_train(RAW_PACK, &options);
    assert_ok(navpack_reader_restore(next, navpack_reader_state(reader), NULL));
    navpack_reader_close(reader);
    return next;
}

TEST(samples_keep_input_order_unless_shuffled)
{
    navpack_reader *reader = open_train(RAW_PACK, NULL);
    assert_int_equal(navpack_reader_length(reader), STEPS);
    for (int64_t position = 0; position < SAMPLES;) {
        navpack_batch *batch = next_batch(reader);
        for (int64_t row = 0; row < navpack_batch_size(batch); row++)
            assert_int_equal(batch_indices(batch)[row], position++);
        navpack_batch_release(batch);
    }
    assert_epoch_ends(reader);
    navpack_reader_close(reader);
}

TEST(each_epoch_has_the_order_that_version_1_gave_it)
{
    navpack_reader *reader = open_shuffled();
    for (int epoch = 0; epoch < EPOCHS; epoch++)
        assert_rest_of_epoch(reader, epoch, 0);
    navpack_reader_close(reader);
}

TEST(set_epoch_starts_that_epoch_from_anywhere)
{
    navpack_reader *reader = open_shuffled();
    navpack_reader_set_epoch(reader, 2);
    assert_next(reader, 2, 0, BATCH, 1);
    navpack_reader_set_epoch(reader, 2);
    assert_rest_of_epoch(reader, 2, 0);
    navpack_reader_set_epoch(reader, 0);
    assert_rest_of_epoch(reader, 0, 0);
    assert_rest_of_epoch(reader, 1, 0);
    navpack_reader_close(reader);
}

TEST(drop_last_and_limit_shorten_every_epoch)
{
    for (int steps = 0; steps <= 2; steps++) {
        navpack_reader_options options = shuffled_options();
        options.drop_last = steps == 2;
        options.limit = options.drop_last ? -1 : steps;
        navpack_reader *reader = open_train(RAW_PACK, &options);
        assert_int_equal(navpack_reader_length(reader), steps);
        for (int epoch = 0; epoch < 2; epoch++) {
            for (int step = 0; step < steps; step++)
                assert_next(reader, epoch, step * BATCH, BATCH, 1);
            assert_epoch_ends(reader);
        }
        navpack_reader_close(reader);
    }
}

TEST(an_empty_split_has_empty_epochs)
{
    navpack_reader *reader;
    assert_ok(navpack_reader_open(&reader, RAW_PACK, "test", NULL, NULL));
    assert_int_equal(navpack_reader_length(reader), 0);
    assert_epoch_ends(reader);
    assert_epoch_ends(reader);
    navpack_reader_close(reader);
}

static void check_rank(navpack_reader_options options, int seen[SAMPLES])
{
    const int world = options.world_size, full = (int)options.batch_size * world;
    navpack_reader *reader = open_train(RAW_PACK, &options);
    assert_int_equal(navpack_reader_length(reader), (SAMPLES + full - 1) / full);
    for (int start = 0; start < SAMPLES; start += full) {
        navpack_batch *batch = next_batch(reader);
        const bool *valid = tensor_data(batch, "valid", NAVPACK_BOOL, SCALAR);
        int rows = 0;
        for (int at = start + options.rank; at < start + full && at < SAMPLES; at += world) {
            assert_true(valid[rows]);
            assert_int_equal(batch_indices(batch)[rows], expected_at(0, at));
            seen[batch_indices(batch)[rows++]]++;
        }
        assert_int_equal(navpack_batch_size(batch), rows ? rows : 1);
        if (rows == 0) {
            assert_false(valid[0]);
            assert_int_equal(batch_indices(batch)[0], expected_at(0, start));
        }
        assert_pictures(batch);
        navpack_batch_release(batch);
    }
    assert_epoch_ends(reader);
    navpack_reader_close(reader);
}

TEST(ranks_stay_in_step_and_cover_the_split_once)
{
    navpack_reader_options options = shuffled_options();
    for (options.world_size = 2; options.world_size <= SAMPLES + 3; options.world_size += 3) {
        for (options.batch_size = 1; options.batch_size <= 3; options.batch_size++) {
            int seen[SAMPLES] = {0};
            for (options.rank = 0; options.rank < options.world_size; options.rank++)
                check_rank(options, seen);
            for (int sample = 0; sample < SAMPLES; sample++)
                assert_int_equal(seen[sample], 1);
        }
    }
}

TEST(a_run_can_resume_again_and_again)
{
    navpack_reader *reader = resumed(open_shuffled(), shuffled_options());
    assert_rest_of_epoch(reader, 0, 0);
    assert_next(reader, 1, 0, BATCH, 1);
    reader = resumed(reader, shuffled_options());
    assert_next(reader, 1, BATCH, BATCH, 1);
    reader = resumed(resumed(reader, shuffled_options()), shuffled_options());
    assert_rest_of_epoch(reader, 1, 2 * BATCH);
    assert_rest_of_epoch(reader, 2, 0);
    navpack_reader_close(reader);
}

TEST(a_state_saved_after_the_last_batch_resumes_with_the_next_epoch)
{
    navpack_reader *reader = open_shuffled();
    for (int step = 0; step < STEPS; step++)
        navpack_batch_release(next_batch(reader));
    reader = resumed(reader, shuffled_options());
    assert_rest_of_epoch(reader, 1, 0);
    reader = resumed(reader, shuffled_options());
    assert_rest_of_epoch(reader, 2, 0);
    navpack_reader_close(reader);
}

TEST(only_setting_the_current_epoch_keeps_a_restored_position)
{
    for (int epoch = 0; epoch < 2; epoch++) {
        navpack_reader *reader = open_shuffled();
        navpack_batch_release(next_batch(reader));
        reader = resumed(reader, shuffled_options());
        navpack_reader_set_epoch(reader, (uint64_t)epoch);
        assert_rest_of_epoch(reader, epoch, epoch == 0 ? BATCH : 0);
        navpack_reader_close(reader);
    }
}

TEST(a_state_is_the_same_on_all_ranks_and_restores_on_another_world_size)
{
    navpack_reader_options options = shuffled_options();
    options.batch_size = 1;
    options.world_size = 3;
    navpack_reader *first = open_train(RAW_PACK, &options);
    options.rank = 2;
    navpack_reader *last = open_train(RAW_PACK, &options);
    assert_next(first, 0, 0, 1, 3);
    assert_next(last, 0, 2, 1, 3);
    assert_string_equal(navpack_reader_state(first), navpack_reader_state(last));

    options.batch_size = 3;
    options.world_size = 2;
    options.rank = 1;
    last = resumed(last, options);
    assert_next(last, 0, 4, 3, 2);
    assert_next(last, 0, 10, 1, 2);
    assert_epoch_ends(last);
    navpack_reader_close(first);
    navpack_reader_close(last);
}

static void assert_state_refused(navpack_reader *reader, const char *pack, const char *split,
                                 navpack_reader_options options, const char *cause)
{
    navpack_reader *other;
    navpack_error error;
    assert_ok(navpack_reader_open(&other, pack, split, &options, NULL));
    assert_status(navpack_reader_restore(reader, navpack_reader_state(other), &error),
                  NAVPACK_ERROR_USAGE);
    assert_mentions(&error, cause);
    navpack_reader_close(other);
}

TEST(another_runs_state_is_refused_and_moves_nothing)
{
    navpack_reader *reader = open_shuffled();
    navpack_batch_release(next_batch(reader));
    navpack_reader_options options = shuffled_options();
    assert_state_refused(reader, FIXTURES "/pack-v2", "train", options, "pack");
    assert_state_refused(reader, RAW_PACK, "dev", options, "split");
    options.seed++;
    assert_state_refused(reader, RAW_PACK, "train", options, "seed");
    assert_state_refused(reader, RAW_PACK, "train", default_options(), "shuffle");
    const char *const nonsense[] = {NULL, "", "[]", "{}", "{\"epoch\": 0"};
    for (size_t i = 0; i < sizeof nonsense / sizeof *nonsense; i++)
        assert_status(navpack_reader_restore(reader, nonsense[i], NULL), NAVPACK_ERROR_USAGE);
    assert_rest_of_epoch(reader, 0, BATCH);
    navpack_reader_close(reader);
}

TEST(a_state_resumes_on_the_same_samples_in_another_pack_with_a_warning)
{
    navpack_reader *reader = open_shuffled(), *other;
    const navpack_reader_options options = shuffled_options();
    navpack_batch_release(next_batch(reader));
    assert_status(navpack_reader_open(&other, PNG_PACK, "train", &options, NULL), NAVPACK_OK);
    assert_null(navpack_reader_warning(other, 0));
    assert_status(navpack_reader_restore(other, navpack_reader_state(reader), NULL), NAVPACK_OK);
    assert_non_null(strstr(navpack_reader_warning(other, 0), "another pack"));
    assert_null(navpack_reader_warning(other, 1));
    assert_rest_of_epoch(other, 0, BATCH);
    navpack_reader_close(other);
    navpack_reader_close(reader);
}

TEST(waits_that_time_out_lose_no_batch)
{
    navpack_reader *reader = open_shuffled();
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        for (int position = 0; position < SAMPLES; position += BATCH) {
            navpack_batch *batch;
            navpack_status status;
            while ((status = navpack_reader_next_within(reader, &batch, 0, NULL)) ==
                   NAVPACK_TIMEOUT)
                assert_null(batch);
            assert_ok(status);
            assert_int_equal(batch_indices(batch)[0], expected_at(epoch, position));
            navpack_batch_release(batch);
        }
        assert_epoch_ends(reader);
    }
    navpack_reader_close(reader);
}

#if CHILD_MAY_START_THREADS
/* The child's exit status: cmocka's assertions would go on to run the other tests in it. */
static int read_on_in_child(navpack_reader *reader, navpack_batch *inherited)
{
    navpack_batch_release(inherited);
    navpack_batch *batch;
    for (int position = BATCH; position < SAMPLES; position += BATCH) {
        if (navpack_reader_next(reader, &batch, NULL) != NAVPACK_OK ||
            *(const int64_t *)navpack_batch_tensor(batch, "index")->data !=
                expected_at(0, position))
            return 1;
        navpack_batch_release(batch);
    }
    const navpack_status last = navpack_reader_next(reader, &batch, NULL);
    navpack_reader_close(reader);
    return last == NAVPACK_END ? 0 : 2;
}

TEST(parent_and_child_both_go_on_after_a_fork)
{
    navpack_reader *reader = open_shuffled();
    navpack_batch *batch = next_batch(reader);
#ifdef __SANITIZE_ADDRESS__
    /* Its allocator may stay locked in the child, so the threads get time to fall idle. */
    usleep(300000);
#endif
    const pid_t child = fork();
    if (child == 0)
        _exit(read_on_in_child(reader, batch));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_pictures(batch);
    navpack_batch_release(batch);
    assert_rest_of_epoch(reader, 0, BATCH);
    navpack_reader_close(reader);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_keep_input_order_unless_shuffled),
        cmocka_unit_test(each_epoch_has_the_order_that_version_1_gave_it),
        cmocka_unit_test(set_epoch_starts_that_epoch_from_anywhere),
        cmocka_unit_test(drop_last_and_limit_shorten_every_epoch),
        cmocka_unit_test(an_empty_split_has_empty_epochs),
        cmocka_unit_test(ranks_stay_in_step_and_cover_the_split_once),
        cmocka_unit_test(a_run_can_resume_again_and_again),
        cmocka_unit_test(a_state_saved_after_the_last_batch_resumes_with_the_next_epoch),
        cmocka_unit_test(only_setting_the_current_epoch_keeps_a_restored_position),
        cmocka_unit_test(a_state_is_the_same_on_all_ranks_and_restores_on_another_world_size),
        cmocka_unit_test(another_runs_state_is_refused_and_moves_nothing),
        cmocka_unit_test(a_state_resumes_on_the_same_samples_in_another_pack_with_a_warning),
        cmocka_unit_test(waits_that_time_out_lose_no_batch),
#if CHILD_MAY_START_THREADS
        cmocka_unit_test(parent_and_child_both_go_on_after_a_fork),
#endif
    };
    return cmocka_run_group_tests(tests, fixture_load, fixture_unload);
}
