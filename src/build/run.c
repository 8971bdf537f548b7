#include "build/run.h"

#include "base/cpu.h"

enum { TICK_MILLISECONDS = 100 };

navpack_status run_tick(build_run *run, double fraction, navpack_error *error)
{
    const double now = run->callback ? cpu_seconds() : 0;
    if (!run->callback || now < run->next_report)
        return NAVPACK_OK;
    run->next_report = now + TICK_MILLISECONDS / 1000.0;
    run->progress.fraction = CLAMP(fraction, 0, 1);
    if (!run->callback(&run->progress, run->context))
        return FAIL(error, NAVPACK_ERROR_CANCELLED, "the build was stopped; nothing was published");
    return NAVPACK_OK;
}

navpack_status run_wait(build_run *run, pool_job *job, double fraction, navpack_error *error)
{
    navpack_status status;
    do {
        status = run_tick(run, fraction, error);
        if (status == NAVPACK_OK)
            status = pool_wait(run->threads, job, TICK_MILLISECONDS, error);
    } while (status == NAVPACK_TIMEOUT);
    if (status != NAVPACK_OK)
        pool_cancel(run->threads, job);
    return status;
}
