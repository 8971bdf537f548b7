#include "os/thread_pool.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "os/system_error.h"

/* macOS can wait only by the wall clock. */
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

/* The link that points at `job`, or the one that ends the queue. */
static pool_job **link_to(thread_pool *workers, const pool_job *job)
{
    pool_job **link = &workers->queue;
    while (*link && *link != job)
        link = &(*link)->next;
    return link;
}

static void enqueue(thread_pool *workers, pool_job *job, size_t tasks)
{
    pool_job **link = &workers->queue;
    while (*link && (*link)->age < job->age)
        link = &(*link)->next;
    job->next = *link;
    job->tasks = tasks;
    job->started = 0;
    *link = job;
}

static void dequeue(thread_pool *workers, pool_job *job)
{
    pool_job **link = link_to(workers, job);
    if (*link)
        *link = job->next;
    job->started = job->tasks;
}

/* Called, and returns, with the lock held. */
static void run_next_task(thread_pool *workers, int thread)
{
    pool_job *job = workers->queue;
    const size_t task = job->started++;
    if (job->started == job->tasks)
        dequeue(workers, job);
    job->running++;

    navpack_error error;
    pthread_mutex_unlock(&workers->lock);
    navpack_status status = job->run(job->context, task, thread, &error);
    pthread_mutex_lock(&workers->lock);

    const bool last = job->started == job->tasks && job->running == 1;
    if (last && job->finish && status == NAVPACK_OK && job->failure.code == NAVPACK_OK) {
        size_t more_tasks = 0;
        pthread_mutex_unlock(&workers->lock);
        status = job->finish(job->context, &more_tasks, &error);
        pthread_mutex_lock(&workers->lock);
        if (more_tasks > 0 && status == NAVPACK_OK && job->failure.code == NAVPACK_OK) {
            enqueue(workers, job, more_tasks);
            pthread_cond_broadcast(&workers->work_arrived);
        }
    }
    if (status != NAVPACK_OK && job->failure.code == NAVPACK_OK) {
        job->failure = error;
        dequeue(workers, job);
    }
    if (--job->running == 0 && job->started == job->tasks) {
        job->done = true;
        pthread_cond_broadcast(&workers->job_done);
    }
}

static void *work(void *argument)
{
    worker *self = argument;
    thread_pool *workers = self->owner;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        if (workers->queue)
            run_next_task(workers, (int)(self - workers->workers));
        else
            pthread_cond_wait(&workers->work_arrived, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

/* Returns an errno value. */
static int start_threads(thread_pool *workers, int threads)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_attr_t settings;
    pthread_attr_init(&settings);
#ifdef __APPLE__
    /* As on Linux, in place of 512 KiB. */
    pthread_attr_setstacksize(&settings, 8 * MIB);
#endif
    int failure = 0;
    while (workers->count < threads && !failure) {
        worker *added = &workers->workers[workers->count];
        added->owner = workers;
        failure = pthread_create(&added->thread, &settings, work, added);
        workers->count += !failure;
    }
    pthread_attr_destroy(&settings);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return failure;
}

static void init_timed(pthread_cond_t *event)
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
    thread_pool *workers = calloc(1, sizeof *workers + (size_t)threads * sizeof(worker));
    if (!workers)
        return FAIL_MEMORY(error);
    init_timed(&workers->job_done);
    pthread_cond_init(&workers->work_arrived, NULL);
    pthread_mutex_init(&workers->lock, NULL);

    const int failure = start_threads(workers, threads);
    if (failure) {
        pool_stop(workers);
        errno = failure;
        return FAIL_SYSTEM(error, "start a thread", NULL);
    }
    *out = workers;
    return NAVPACK_OK;
}

void pool_stop(thread_pool *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->work_arrived);
    pthread_mutex_unlock(&workers->lock);
    for (int i = 0; i < workers->count; i++)
        pthread_join(workers->workers[i].thread, NULL);
    pthread_cond_destroy(&workers->job_done);
    pthread_cond_destroy(&workers->work_arrived);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

void pool_submit(thread_pool *workers, pool_job *job)
{
    assert(job->tasks > 0);
    job->running = 0;
    job->done = false;
    job->failure.code = NAVPACK_OK;
    const bool shared = job->tasks > 1;

    pthread_mutex_lock(&workers->lock);
    job->age = workers->submitted++;
    enqueue(workers, job, job->tasks);
    pthread_mutex_unlock(&workers->lock);
    if (shared)
        pthread_cond_broadcast(&workers->work_arrived);
    else
        pthread_cond_signal(&workers->work_arrived);
}

static struct timespec deadline_after(int milliseconds)
{
    struct timespec now;
    clock_gettime(DEADLINE_CLOCK, &now);
    const int64_t nanoseconds = now.tv_nsec + (int64_t)milliseconds * 1000000;
    return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

navpack_status pool_wait(thread_pool *workers, pool_job *job, int milliseconds,
                         navpack_error *error)
{
    const struct timespec deadline = deadline_after(MAX(milliseconds, 0));
    pthread_mutex_lock(&workers->lock);
    for (int waited = 0; !job->done && waited != ETIMEDOUT;) {
        waited = milliseconds < 0
                     ? pthread_cond_wait(&workers->job_done, &workers->lock)
                     : pthread_cond_timedwait(&workers->job_done, &workers->lock, &deadline);
    }
    const bool done = job->done;
    pthread_mutex_unlock(&workers->lock);
    if (!done)
        return NAVPACK_TIMEOUT;
    if (job->failure.code != NAVPACK_OK && error)
        *error = job->failure;
    return job->failure.code;
}

void pool_cancel(thread_pool *workers, pool_job *job)
{
    pthread_mutex_lock(&workers->lock);
    dequeue(workers, job);
    error_format(&job->failure, NAVPACK_ERROR_CANCELLED, "cancelled");
    while (job->running > 0)
        pthread_cond_wait(&workers->job_done, &workers->lock);
    job->done = true;
    pthread_mutex_unlock(&workers->lock);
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

void pool_run_all(thread_pool *workers, size_t count, pool_task run, void *context,
                  navpack_error *results)
{
    if (count == 0)
        return;
    parallel_loop loop = {run, context, results};
    pool_job job = {.run = run_and_keep_result, .context = &loop, .tasks = count};
    pool_submit(workers, &job);
    const navpack_status status = pool_wait(workers, &job, -1, NULL);
    assert(status == NAVPACK_OK);
    (void)status;
}
