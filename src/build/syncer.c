#include "build/syncer.h"

#define FLUSH_BYTES (8 * MIB)

enum { SYNC_THREADS = 16 };

navpack_status syncer_start(syncer *disk, navpack_error *error)
{
    TRY(pool_start(&disk->threads, SYNC_THREADS, error));
    mutex_init(&disk->lock);
    return NAVPACK_OK;
}

void syncer_stop(syncer *disk)
{
    if (!disk->threads)
        return;
    pool_stop(disk->threads);
    mutex_destroy(&disk->lock);
}

static navpack_status flush(void *disk, size_t task, int thread, navpack_error *error)
{
    (void)task, (void)thread;
    return file_sync(((const syncer *)disk)->folder.text, error);
}

/* Starts a background flush. Returns NAVPACK_TIMEOUT if the previous one is still running. */
static navpack_status start_flush(syncer *disk, const char *folder, navpack_error *error)
{
    if (*disk->folder.text)
        TRY(pool_wait(disk->threads, &disk->flush, 0, error));
    else
        TRY(file_path_format(&disk->folder, error, "%s", folder));
    disk->unflushed = 0;
    disk->flush = (pool_job){.run = flush, .context = disk, .tasks = 1};
    pool_submit(disk->threads, &disk->flush);
    return NAVPACK_OK;
}

navpack_status syncer_note(syncer *disk, const char *folder, size_t bytes, navpack_error *error)
{
    mutex_lock(&disk->lock);
    disk->unflushed += bytes;
    const navpack_status status =
        disk->unflushed < FLUSH_BYTES ? NAVPACK_OK : start_flush(disk, folder, error);
    mutex_unlock(&disk->lock);
    return status == NAVPACK_TIMEOUT ? NAVPACK_OK : status;
}
