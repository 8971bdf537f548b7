/* The thread pool. A job is a number of tasks; all threads work on the oldest job first, so its
 * result comes as early as it can. One thread submits, waits and cancels. */
#ifndef OS_THREAD_POOL_H
#define OS_THREAD_POOL_H

#include "base/error.h"

typedef struct thread_pool thread_pool;

/* Runs one task of a job. `thread` is the index of the pool's thread, from 0, so that a task can
 * use scratch memory that belongs to that thread. `error` is never NULL. */
typedef navpack_status (*pool_task)(void *context, size_t task, int thread, navpack_error *error);

/* Owned by the submitter, who may not touch it again until it is done or cancelled. */
typedef struct pool_job {
    pool_task run; /* if a task fails, the tasks that have not started are dropped */
    /* Optional: runs once every task has succeeded. If it sets `*more_tasks`, the job goes on with
     * that many, counted from 0 again, and then this runs once more. */
    navpack_status (*finish)(void *context, size_t *more_tasks, navpack_error *error);
    void *context;
    size_t tasks; /* at least 1 */

    /* The pool's own. */
    struct pool_job *next;
    uint64_t age; /* lower for an older job */
    size_t started;
    size_t running;
    bool done;
    navpack_error failure;
} pool_job;

/* The threads block every signal, so the program's handlers run on its own threads. */
MUST_USE navpack_status pool_start(thread_pool **out, int threads, navpack_error *error);

/* Waits for the running tasks, and drops the others. Accepts NULL. */
void pool_stop(thread_pool *workers);

void pool_submit(thread_pool *workers, pool_job *job);

/* The job's outcome, or NAVPACK_TIMEOUT. A negative time waits for ever. */
MUST_USE navpack_status pool_wait(thread_pool *workers, pool_job *job, int milliseconds,
                                  navpack_error *error);

/* Starts no more of the job's tasks, and waits for those that run. */
void pool_cancel(thread_pool *workers, pool_job *job);

/* A parallel loop: runs the tasks 0 to `count` - 1, and waits for all of them. A failure stops no
 * other task, so the results do not depend on the number of threads. `results` has `count` items,
 * and gets each task's status as its `code`, with the message if the task failed. */
void pool_run_all(thread_pool *workers, size_t count, pool_task run, void *context,
                  navpack_error *results);

#endif
