#include "os/thread_pool.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "os/system_error.h"

/* macOS has no pthread_condattr_setclock, so its timed waits use the wall clock. */
#ifdef __APPLE__
#define DEADLINE_CLOCK CLOCK_REALTIME
#else
#define DEADLINE_CLOCK CLOCK_MONOTONIC
#endif

typedef struct worker {
    thread_pool *owner;
    pthread_t thread;
} worker;

struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t work_arrived;
    pthread_cond_t job_done;
    pool_job *queue; /* jobs with tasks yet to start, oldest first */
    uint64_t submitted;
    bool stopping;
    int count;
    worker workers[];
};

/* Returns the pointer in the queue that points at `job`, or the final NULL pointer if the job is
 * not queued. */
static pool_job **link_to(thread_pool *pool, const pool_job *job)
{
    pool_job **link = &pool->queue;
    while (*link && *link != job)
        link = &(*link)->next;
    return link;
}

/* Inserts the job by its age, so that a job that continues after `finish` keeps its priority. */
static void enqueue(thread_pool *pool, pool_job *job, size_t tasks)
{
    pool_job **link = &pool->queue;
    while (*link && (*link)->age < job->age)
        link = &(*link)->next;
    job->next = *link;
    job->tasks = tasks;
    job->started = 0;
    *link = job;
}

/* Removes the job from the queue, if it is there, so that no more of its tasks start. */
static void dequeue(thread_pool *pool, pool_job *job)
{
    pool_job **link = link_to(pool, job);
    if (*link)
        *link = job->next;
    job->started = job->tasks;
}

/* Runs the oldest job's next task, and its `finish` after the last task. The caller holds the lock,
 * which is released while those functions run. */
static void run_next_task(thread_pool *pool, int thread)
{
    pool_job *job = pool->queue;
    const size_t task = job->started++;
    if (job->started == job->tasks)
        dequeue(pool, job);
    job->running++;

    navpack_error error;
    pthread_mutex_unlock(&pool->lock);
    navpack_status status = job->run(job->context, task, thread, &error);
    pthread_mutex_lock(&pool->lock);

    const bool is_last_task = job->started == job->tasks && job->running == 1;
    if (is_last_task && job->finish && status == NAVPACK_OK && job->failure.code == NAVPACK_OK) {
        size_t more_tasks = 0;
        pthread_mutex_unlock(&pool->lock);
        status = job->finish(job->context, &more_tasks, &error);
        pthread_mutex_lock(&pool->lock);
        if (more_tasks > 0 && status == NAVPACK_OK && job->failure.code == NAVPACK_OK) {
            enqueue(pool, job, more_tasks);
            pthread_cond_broadcast(&pool->work_arrived);
        }
    }
    if (status != NAVPACK_OK && job->failure.code == NAVPACK_OK) {
        job->failure = error;
        dequeue(pool, job);
    }
    if (--job->running == 0 && job->started == job->tasks) {
        job->done = true;
        pthread_cond_broadcast(&pool->job_done);
    }
}

static void *run_worker(void *argument)
{
    worker *current = argument;
    thread_pool *pool = current->owner;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->queue)
            run_next_task(pool, (int)(current - pool->workers));
        else
            pthread_cond_wait(&pool->work_arrived, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Returns 0 or an errno value. Signals are blocked meanwhile, because a new thread inherits its
 * creator's signal mask. */
static int start_threads(thread_pool *pool, int threads)
{
    sigset_t all_signals, previous;
    sigfillset(&all_signals);
    sigdelset(&all_signals, SIGBUS); /* os/mapping.c handles it on the thread that faults */
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous);
    pthread_attr_t settings;
    pthread_attr_init(&settings);
#ifdef __APPLE__
    /* Use Linux's default stack size. macOS would give a thread only 512 KiB. */
    pthread_attr_setstacksize(&settings, 8 * MIB);
#endif
    int failure = 0;
    while (pool->count < threads && !failure) {
        worker *added = &pool->workers[pool->count];
        added->owner = pool;
        errno = 0;
        failure = pthread_create(&added->thread, &settings, run_worker, added);
        /* The result is EAGAIN both for a lack of memory and for a limit on threads. */
        if (failure && errno == ENOMEM)
            failure = ENOMEM;
        pool->count += !failure;
    }
    pthread_attr_destroy(&settings);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return failure;
}

static void init_timed_condition(pthread_cond_t *event)
{
    pthread_condattr_t settings;
    pthread_condattr_init(&settings);
#ifndef __APPLE__
    pthread_condattr_setclock(&settings, DEADLINE_CLOCK);
#endif
    pthread_cond_init(event, &settings);
    pthread_condattr_destroy(&settings);
}

navpack_status pool_start(thread_pool **out, int threads, navpack_error *error)
{
    assert(threads > 0);
    *out = NULL;
    thread_pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof(worker));
    if (!pool)
        return FAIL_MEMORY(error);
    init_timed_condition(&pool->job_done);
    pthread_cond_init(&pool->work_arrived, NULL);
    pthread_mutex_init(&pool->lock, NULL);

    const int failure = start_threads(pool, threads);
    if (failure) {
        pool_stop(pool);
        errno = failure;
        return FAIL_SYSTEM(error, "start a thread", NULL);
    }
    *out = pool;
    return NAVPACK_OK;
}

void pool_stop(thread_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->count; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->job_done);
    pthread_cond_destroy(&pool->work_arrived);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void pool_submit(thread_pool *pool, pool_job *job)
{
    assert(job->tasks > 0);
    job->running = 0;
    job->done = false;
    job->failure.code = NAVPACK_OK;
    const bool has_several_tasks = job->tasks > 1;

    pthread_mutex_lock(&pool->lock);
    job->age = pool->submitted++;
    enqueue(pool, job, job->tasks);
    pthread_mutex_unlock(&pool->lock);
    if (has_several_tasks)
        pthread_cond_broadcast(&pool->work_arrived);
    else
        pthread_cond_signal(&pool->work_arrived);
}

static struct timespec deadline_after(int milliseconds)
{
    struct timespec now;
    clock_gettime(DEADLINE_CLOCK, &now);
    const int64_t nanoseconds = now.tv_nsec + (int64_t)milliseconds * 1000000;
    return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

navpack_status pool_wait(thread_pool *pool, pool_job *job, int milliseconds, navpack_error *error)
{
    const struct timespec deadline = deadline_after(MAX(milliseconds, 0));
    pthread_mutex_lock(&pool->lock);
    for (int waited = 0; !job->done && waited != ETIMEDOUT;) {
        waited = milliseconds < 0 ? pthread_cond_wait(&pool->job_done, &pool->lock)
                                  : pthread_cond_timedwait(&pool->job_done, &pool->lock, &deadline);
    }
    const bool done = job->done;
    pthread_mutex_unlock(&pool->lock);
    if (!done)
        return NAVPACK_TIMEOUT;
    if (job->failure.code != NAVPACK_OK && error)
        *error = job->failure;
    return job->failure.code;
}

void pool_cancel(thread_pool *pool, pool_job *job)
{
    pthread_mutex_lock(&pool->lock);
    dequeue(pool, job);
    error_format(&job->failure, NAVPACK_ERROR_CANCELLED, "cancelled");
    while (job->running > 0)
        pthread_cond_wait(&pool->job_done, &pool->lock);
    job->done = true;
    pthread_mutex_unlock(&pool->lock);
}

typedef struct parallel_loop {
    pool_task run;
    void *context;
    navpack_error *results;
} parallel_loop;

/* Always succeeds, because the pool would drop the remaining tasks after a failure. */
static navpack_status run_and_keep_result(void *context, size_t task, int thread,
                                          navpack_error *error)
{
    (void)error;
    const parallel_loop *loop = context;
    navpack_error *result = &loop->results[task];
    result->code = loop->run(loop->context, task, thread, result);
    return NAVPACK_OK;
}

void pool_run_all(thread_pool *pool, size_t count, pool_task run, void *context,
                  navpack_error *results)
{
    if (count == 0)
        return;
    parallel_loop loop = {run, context, results};
    pool_job job = {.run = run_and_keep_result, .context = &loop, .tasks = count};
    pool_submit(pool, &job);
    const navpack_status status = pool_wait(pool, &job, -1, NULL);
    assert(status == NAVPACK_OK);
    (void)status;
}
