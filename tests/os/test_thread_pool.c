#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

#include "os/thread_pool.h"
#include "support/check.h"

enum { TASKS = 500, THREADS = 4, FAILING_TASK = 7 };

/* cmocka's assertions may only run on the test's own thread, so the tasks record what they see
 * here. */
typedef struct notes {
    int runs[TASKS];
    atomic_int total;
    atomic_bool misbehaved;
    int total_at_finish;
    int finishes;
    size_t second_round; /* how many tasks the first `finish` asks for */
    sem_t entered;
    sem_t gate;
} notes;

static navpack_status count(void *context, size_t task, int thread, navpack_error *error)
{
    (void)error;
    notes *seen = context;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (thread < 0 || thread >= THREADS || !sigismember(&blocked, SIGINT))
        seen->misbehaved = true;
    seen->runs[task]++;
    seen->total++;
    return NAVPACK_OK;
}

static navpack_status count_or_fail(void *context, size_t task, int thread, navpack_error *error)
{
    return task == FAILING_TASK ? FAIL_DATA(error, "task %zu", task)
                                : count(context, task, thread, error);
}

static navpack_status count_at_gate(void *context, size_t task, int thread, navpack_error *error)
{
    notes *seen = context;
    sem_post(&seen->entered);
    sem_wait(&seen->gate);
    return count(context, task, thread, error);
}

static navpack_status finish(void *context, size_t *more_tasks, navpack_error *error)
{
    (void)error;
    notes *seen = context;
    seen->total_at_finish = seen->total;
    *more_tasks = seen->finishes++ == 0 ? seen->second_round : 0;
    return NAVPACK_OK;
}

static thread_pool *started(int threads)
{
    thread_pool *workers;
    assert_ok(pool_start(&workers, threads, NULL));
    return workers;
}

TEST(each_task_of_each_job_runs_once_and_before_the_finish)
{
    notes seen[3] = {0};
    pool_job jobs[3];
    thread_pool *workers = started(THREADS);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = (pool_job){.run = count, .finish = finish, .context = &seen[i], .tasks = TASKS};
        pool_submit(workers, &jobs[i]);
    }
    for (size_t i = COUNT_OF(jobs); i-- > 0;) {
        assert_ok(pool_wait(workers, &jobs[i], -1, NULL));
        for (size_t task = 0; task < TASKS; task++)
            assert_int_equal(seen[i].runs[task], 1);
        assert_int_equal(seen[i].total_at_finish, TASKS);
        assert_int_equal(seen[i].finishes, 1);
        assert_false(seen[i].misbehaved);
    }
    pool_stop(workers);
}

TEST(a_finish_may_ask_for_a_second_round)
{
    notes seen = {.second_round = 3};
    pool_job job = {.run = count, .finish = finish, .context = &seen, .tasks = TASKS};
    thread_pool *workers = started(THREADS);
    pool_submit(workers, &job);
    assert_ok(pool_wait(workers, &job, -1, NULL));
    for (size_t task = 0; task < TASKS; task++)
        assert_int_equal(seen.runs[task], task < seen.second_round ? 2 : 1);
    assert_int_equal(seen.total_at_finish, TASKS + seen.second_round);
    assert_int_equal(seen.finishes, 2);
    pool_stop(workers);
}

TEST(a_failure_stops_its_own_job_only)
{
    notes seen = {0};
    navpack_error error;
    pool_job job = {.run = count_or_fail, .finish = finish, .context = &seen, .tasks = TASKS};
    thread_pool *workers = started(1);
    pool_submit(workers, &job);
    assert_status(pool_wait(workers, &job, -1, &error), NAVPACK_ERROR_DATA);
    assert_string_equal(error.message, "task 7");
    assert_int_equal(seen.total, FAILING_TASK);
    assert_int_equal(seen.finishes, 0);

    job.run = count;
    pool_submit(workers, &job);
    assert_ok(pool_wait(workers, &job, -1, NULL));
    assert_int_equal(seen.total, FAILING_TASK + TASKS);
    pool_stop(workers);
}

TEST(a_wait_times_out_and_a_queued_job_can_be_cancelled)
{
    notes held = {0}, queued = {0};
    sem_init(&held.entered, 0, 0);
    sem_init(&held.gate, 0, 0);
    pool_job first = {.run = count_at_gate, .context = &held, .tasks = 1};
    pool_job second = {.run = count, .finish = finish, .context = &queued, .tasks = TASKS};
    thread_pool *workers = started(1);
    pool_submit(workers, &first);
    pool_submit(workers, &second);
    sem_wait(&held.entered);

    assert_status(pool_wait(workers, &first, 0, NULL), NAVPACK_TIMEOUT);
    assert_status(pool_wait(workers, &first, 2, NULL), NAVPACK_TIMEOUT);
    pool_cancel(workers, &second);
    sem_post(&held.gate);
    assert_ok(pool_wait(workers, &first, -1, NULL));
    pool_stop(workers);
    assert_int_equal(held.total, 1);
    assert_int_equal(queued.total + queued.finishes, 0);
}

TEST(a_parallel_loop_runs_every_task_and_keeps_each_result)
{
    static navpack_error results[TASKS];
    for (int threads = 1; threads <= THREADS; threads += THREADS - 1) {
        notes seen = {0};
        for (size_t task = 0; task < TASKS; task++)
            results[task].code = NAVPACK_ERROR_IO;
        thread_pool *workers = started(threads);
        pool_run_all(workers, 0, count_or_fail, &seen, results);
        assert_int_equal(seen.total, 0);

        pool_run_all(workers, TASKS, count_or_fail, &seen, results);
        for (size_t task = 0; task < TASKS; task++) {
            assert_status(results[task].code,
                          task == FAILING_TASK ? NAVPACK_ERROR_DATA : NAVPACK_OK);
            assert_int_equal(seen.runs[task], task != FAILING_TASK);
        }
        assert_string_equal(results[FAILING_TASK].message, "task 7");
        assert_false(seen.misbehaved);
        pool_stop(workers);
    }
}

TEST(the_callers_signal_mask_is_left_alone)
{
    sigset_t before, after;
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    thread_pool *workers = started(THREADS);
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    assert_int_equal(sigismember(&after, SIGTERM), sigismember(&before, SIGTERM));
    pool_stop(workers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_of_each_job_runs_once_and_before_the_finish),
        cmocka_unit_test(a_finish_may_ask_for_a_second_round),
        cmocka_unit_test(a_failure_stops_its_own_job_only),
        cmocka_unit_test(a_wait_times_out_and_a_queued_job_can_be_cancelled),
        cmocka_unit_test(a_parallel_loop_runs_every_task_and_keeps_each_result),
        cmocka_unit_test(the_callers_signal_mask_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
