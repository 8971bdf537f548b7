#include "build/sync_tree.h"

#include "os/folder.h"

/* Files are synced this many at a time, which bounds the list of them. */
enum { SYNCS_PER_ROUND = 512 };

typedef struct sync_list {
    build_run *run;
    arena memory;
    const char *paths[SYNCS_PER_ROUND];
    size_t count;
} sync_list;

static navpack_status sync_one(void *context, size_t task, int thread, navpack_error *error)
{
    (void)thread;
    return file_sync(((const sync_list *)context)->paths[task], error);
}

static navpack_status sync_round(sync_list *waiting, navpack_error *error)
{
    pool_job job = {.run = sync_one, .context = waiting, .tasks = waiting->count};
    build_run *run = waiting->run;
    pool_submit(run->disk.threads, &job);
    TRY(run_wait(run, run->disk.threads, &job, run->progress.fraction, error));
    waiting->count = 0;
    arena_reset(&waiting->memory);
    return NAVPACK_OK;
}

static navpack_status queue_tree(const char *path, void *context, navpack_error *error)
{
    sync_list *waiting = context;
    if (file_kind_of(path) == FILE_FOLDER)
        TRY(folder_list(path, queue_tree, waiting, error));
    if (waiting->count == SYNCS_PER_ROUND)
        TRY(sync_round(waiting, error));
    waiting->paths[waiting->count] = arena_string(&waiting->memory, path);
    return waiting->paths[waiting->count++] ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status sync_tree(build_run *run, const char *folder, navpack_error *error)
{
    sync_list waiting = {.run = run};
    navpack_status status = queue_tree(folder, &waiting, error);
    if (status == NAVPACK_OK)
        status = sync_round(&waiting, error);
    arena_free(&waiting.memory);
    return status;
}
