/* A pool of threads that only sync files to disk. Concurrent syncs share one flush of the disk's
 * cache, so the pool is large, however few CPUs there are. */
#ifndef BUILD_SYNCER_H
#define BUILD_SYNCER_H

#include "os/file.h"
#include "os/thread.h"
#include "os/thread_pool.h"

typedef struct syncer {
    thread_pool *threads;
    mutex lock; /* guards the members below */
    pool_job flush;
    file_path folder;   /* the folder that `flush` syncs; empty until the first flush */
    uint64_t unflushed; /* bytes written since the last flush began */
} syncer;

/* It is safe to call syncer_stop on a zeroed syncer, or on one that failed to start. */
MUST_USE navpack_status syncer_start(syncer *disk, navpack_error *error);
void syncer_stop(syncer *disk);

/* Reports that `bytes` were written in `folder`, which must be the same in every call. Any thread
 * may call this. Every few megabytes it starts a flush of the disk's cache in the background, so
 * that less is left for the end of the build. This only saves time: each file must still be
 * synced. */
MUST_USE navpack_status syncer_note(syncer *disk, const char *folder, size_t bytes,
                                    navpack_error *error);

#endif
