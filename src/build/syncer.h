/* Threads that wait for the disk on a build's behalf. Syncs that overlap share one flush of the
 * disk's cache, so there are many, however few the CPUs. */
#ifndef BUILD_SYNCER_H
#define BUILD_SYNCER_H

#include "os/file.h"
#include "os/thread.h"
#include "os/thread_pool.h"

typedef struct syncer {
    thread_pool *threads;
    mutex lock; /* of the rest */
    pool_job flush;
    file_path folder; /* that `flush` syncs; empty before the first */
    uint64_t unflushed;
} syncer;

/* A zeroed syncer may be stopped, as may one that failed to start. */
MUST_USE navpack_status syncer_start(syncer *disk, navpack_error *error);
void syncer_stop(syncer *disk);

/* Says, from any thread, that bytes were written in `folder`. Now and then this has the disk empty
 * its cache in the background, which would otherwise all be left for the end. It only saves time:
 * each file must still be synced. */
MUST_USE navpack_status syncer_note(syncer *disk, const char *folder, size_t bytes,
                                    navpack_error *error);

#endif
