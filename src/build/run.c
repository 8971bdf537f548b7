#include "build/run.h"

#include "os/clock.h"
#include "os/folder.h"

enum { TICK_MILLISECONDS = 100 };

/* How long a cancelled run may go on deleting its files. */
#define GRACE_SECONDS 0.4

navpack_status run_check(const build_run *run, navpack_error *error)
{
    if (run->cancelled_at > 0)
        return FAIL(error, NAVPACK_ERROR_CANCELLED, "the build was stopped; nothing was published");
    return NAVPACK_OK;
}

static void report(build_run *run, double fraction)
{
    const double now = run->callback ? monotonic_seconds() : 0;
    if (!run->callback || run->cancelled_at > 0 || now < run->next_report)
        return;
    run->next_report = now + (double)TICK_MILLISECONDS / 1000;
    run->progress.fraction = CLAMP(fraction, 0, 1);
    if (!run->callback(&run->progress, run->context))
        run->cancelled_at = monotonic_seconds();
}

navpack_status run_tick(build_run *run, double fraction, navpack_error *error)
{
    report(run, fraction);
    return memory_failure_check(run_check(run, error), error);
}

navpack_status run_may_delete(const char *path, void *context, navpack_error *error)
{
    build_run *run = context;
    (void)path;
    report(run, run->progress.fraction);
    const bool in_grace = monotonic_seconds() < run->cancelled_at + GRACE_SECONDS;
    return in_grace ? NAVPACK_OK : run_check(run, error);
}

navpack_status run_wait(build_run *run, thread_pool *threads, pool_job *job, double fraction,
                        navpack_error *error)
{
    navpack_status status;
    do {
        status = run_tick(run, fraction, error);
        if (status == NAVPACK_OK)
            status = pool_wait(threads, job, TICK_MILLISECONDS, error);
    } while (status == NAVPACK_TIMEOUT);
    if (status != NAVPACK_OK)
        pool_cancel(threads, job);
    return status;
}

/* Files are synced in rounds of this many, which bounds the memory for their paths. */
enum { SYNCS_PER_ROUND = 512 };

typedef struct sync_list {
    build_run *run;
    arena memory;
    const char *paths[SYNCS_PER_ROUND];
    size_t count;
} sync_list;

static navpack_status sync_path(void *context, size_t task, int thread, navpack_error *error)
{
    (void)thread;
    return file_sync(((const sync_list *)context)->paths[task], error);
}

static navpack_status sync_round(sync_list *pending, navpack_error *error)
{
    pool_job job = {.run = sync_path, .context = pending, .tasks = pending->count};
    build_run *run = pending->run;
    pool_submit(run->disk.threads, &job);
    TRY(run_wait(run, run->disk.threads, &job, run->progress.fraction, error));
    pending->count = 0;
    arena_reset(&pending->memory);
    return NAVPACK_OK;
}

static navpack_status queue_tree(const char *path, void *context, navpack_error *error)
{
    sync_list *pending = context;
    if (file_kind_of(path) == FILE_FOLDER)
        TRY(folder_list(path, queue_tree, pending, error));
    if (pending->count == SYNCS_PER_ROUND)
        TRY(sync_round(pending, error));
    pending->paths[pending->count] = arena_string(&pending->memory, path);
    return pending->paths[pending->count++] ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status run_sync_tree(build_run *run, const char *folder, navpack_error *error)
{
    sync_list pending = {.run = run};
    navpack_status status = queue_tree(folder, &pending, error);
    if (status == NAVPACK_OK)
        status = sync_round(&pending, error);
    arena_free(&pending.memory);
    return status;
}
