#include "build/sync_tree.h"

#include "os/folder.h"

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

navpack_status sync_tree(build_run *run, const char *folder, navpack_error *error)
{
    sync_list pending = {.run = run};
    navpack_status status = queue_tree(folder, &pending, error);
    if (status == NAVPACK_OK)
        status = sync_round(&pending, error);
    arena_free(&pending.memory);
    return status;
}
