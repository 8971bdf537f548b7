/* One build, from its options to its summary: what its phases share. */
#ifndef BUILD_RUN_H
#define BUILD_RUN_H

#include <navpack/build.h>

#include "build/options.h"
#include "build/output_folder.h"
#include "build/summary.h"
#include "build/syncer.h"
#include "os/thread_pool.h"

typedef struct build_run {
    build_options options; /* completed; its text belongs to the builder */
    const source_kind *kind;
    buffer recorded; /* the options as the manifest keeps them */
    output_folder out;
    thread_pool *threads;
    syncer disk;
    summary *result;

    tokenizer rules;
    vocabulary words;
    bool words_fixed; /* else `words` holds only those that must come first */

    navpack_progress_callback callback;
    void *context;
    navpack_progress progress;
    double next_report;  /* in monotonic_seconds */
    double cancelled_at; /* the same, or 0 */
} build_run;

/* Fails if the caller has cancelled. */
MUST_USE navpack_status run_check(const build_run *run, navpack_error *error);

/* The same, but first tells the caller of progress if it is time to. */
MUST_USE navpack_status run_tick(build_run *run, double fraction, navpack_error *error);

/* The output folder's `may_delete`. Clearing away a large build can take minutes, so this ticks,
 * and gives a cancelled run only a moment. */
MUST_USE navpack_status run_may_delete(const char *path, void *context, navpack_error *error);

/* Waits for a job, ticking. On failure the job is no longer running. */
MUST_USE navpack_status run_wait(build_run *run, thread_pool *threads, pool_job *job,
                                 double fraction, navpack_error *error);

#endif
