/* The state that all phases of one build share, with helpers to report progress and to notice
 * cancellation. */
#ifndef BUILD_RUN_H
#define BUILD_RUN_H

#include <navpack/build.h>

#include "build/options.h"
#include "build/output_folder.h"
#include "build/summary.h"
#include "build/syncer.h"
#include "os/thread_pool.h"

typedef struct build_run {
    build_options options; /* a copy with the defaults filled in; the builder owns its strings */
    const source_kind *kind;
    buffer recorded; /* the options as JSON, as the manifest records them */
    output_folder out;
    thread_pool *threads;
    syncer disk;
    summary *result;

    manifest *like;       /* the pack of --like or --base, or NULL */
    nav_graph like_graph; /* its graph, if it has one; --base adds the new corpus's scans */

    tokenizer rules;
    vocabulary words;
    /* True if --vocab fixes the vocabulary. Otherwise `words` starts with the words that must come
     * first, and the corpus scan adds the rest. */
    bool words_fixed;

    navpack_progress_callback callback;
    void *context;
    navpack_progress progress;
    double next_report;  /* when the next progress report is due, in monotonic_seconds */
    double cancelled_at; /* when the caller cancelled, in monotonic_seconds; 0 if it has not */
} build_run;

/* Fails with NAVPACK_ERROR_CANCELLED if the caller has cancelled. */
MUST_USE navpack_status run_check(const build_run *run, navpack_error *error);

/* Calls the progress callback if a report is due, and then does run_check. `fraction` is how much
 * of the current phase is done. Also fails if this thread has run out of memory during the run. */
MUST_USE navpack_status run_tick(build_run *run, double fraction, navpack_error *error);

/* The `may_delete` callback for the output folder. Deleting a large build can take minutes, so this
 * reports progress, and stops the deletion shortly after the run is cancelled. */
MUST_USE navpack_status run_may_delete(const char *path, void *context, navpack_error *error);

/* Waits for a job while reporting progress. On failure or cancellation, the job has stopped by the
 * time this returns. */
MUST_USE navpack_status run_wait(build_run *run, thread_pool *threads, pool_job *job,
                                 double fraction, navpack_error *error);

/* Syncs `folder`, and every file and folder under it, to disk. It uses the syncer's threads, and
 * waits as run_wait does. */
MUST_USE navpack_status run_sync_tree(build_run *run, const char *folder, navpack_error *error);

#endif
