#include "build/run.h"

#include "os/clock.h"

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
    return run_check(run, error);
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
