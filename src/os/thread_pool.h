/* The thread pool. A job consists of a number of tasks. All threads work on the oldest job first,
 * so that its result is ready as early as possible. Only one thread may submit, wait for and cancel
 * a pool's jobs. */
#ifndef OS_THREAD_POOL_H
#define OS_THREAD_POOL_H

#include "base/error.h"

typedef struct thread_pool thread_pool;

/* Runs one task of a job. `thread` is the index of the pool's thread, from 0, so that a task can
 * use scratch memory that belongs to that thread. `error` is never NULL. */
typedef navpack_status (*pool_task)(void *context, size_t task, int thread, navpack_error *error);

/* The caller owns a job, but must not touch it between submitting it and its completion or
 * cancellation. */
typedef struct pool_job {
    pool_task run; /* if a task fails, the tasks that have not started are dropped */
    /* Optional. Called after every task has succeeded. If it sets `*more_tasks`, the job continues
     * with that many tasks, numbered from 0 again, and `finish` is called again after them. */
    navpack_status (*finish)(void *context, size_t *more_tasks, navpack_error *error);
    void *context;
    size_t tasks; /* at least 1 */

    /* Private to the pool. */
    struct pool_job *next;
    uint64_t age;   /* lower for an older job */
    size_t started; /* how many tasks have started, or `tasks` if no more will */
    size_t running; /* how many are running now */
    bool done;
    navpack_error failure; /* the first failure in time, if its code is not NAVPACK_OK */
} pool_job;

/* Starts a pool. Its threads block every signal, so that signal handlers run only on the program's
 * own threads. */
MUST_USE navpack_status pool_start(thread_pool **out, int threads, navpack_error *error);

/* Waits for the running tasks, drops the others, and frees the pool. Accepts NULL. */
void pool_stop(thread_pool *pool);

void pool_submit(thread_pool *pool, pool_job *job);

/* Waits for a job, and returns its status, or NAVPACK_TIMEOUT if it is not done in time. If
 * `milliseconds` is negative, there is no timeout. */
MUST_USE navpack_status pool_wait(thread_pool *pool, pool_job *job, int milliseconds,
                                  navpack_error *error);

/* Drops the job's tasks that have not started, and waits for those that are running. */
void pool_cancel(thread_pool *pool, pool_job *job);

/* A parallel loop: runs the tasks 0 to `count` - 1, and waits for all of them. A failure stops no
 * other task, so the results do not depend on the number of threads. `results` has `count` items,
 * and gets each task's status as its `code`, with the message if the task failed. */
void pool_run_all(thread_pool *pool, size_t count, pool_task run, void *context,
                  navpack_error *results);

#endif
