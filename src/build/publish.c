/* When a build may replace what OUT holds, and getting its data onto the disk first. */
#include "build/run.h"
#include "codec/json.h"
#include "codec/json_write.h"
#include "pack/verify.h"

#define USE_OVERWRITE "; --overwrite replaces it"

/* Files are synced this many at a time, which bounds the list of them. */
enum { SYNCS_PER_ROUND = 512 };

static navpack_status compare_options(const build_run *run, manifest *old, buffer texts[2],
                                      navpack_error *error)
{
    const value *wanted;
    TRY(json_parse(buffer_span(&run->recorded), JSON_START, &old->memory, &wanted, error));
    for (size_t i = 0; i < wanted->count; i += 2) {
        const char *key = wanted->items[i]->text;
        const value *had = value_find(old->options, key);
        if (had && strcmp(json_to_text(had, &texts[0]),
                          json_to_text(wanted->items[i + 1], &texts[1])) != 0)
            return FAIL(error, NAVPACK_ERROR_CONFLICT,
                        "%s: holds a pack built with %s %s, not %s" USE_OVERWRITE,
                        run->out.out.text, key, buffer_text(&texts[0]), buffer_text(&texts[1]));
    }
    return NAVPACK_OK;
}

/* `*old` is NULL if OUT holds no pack, or one that may be replaced. */
static navpack_status load_protected(const build_run *run, manifest **old, navpack_error *error)
{
    bool has_pack;
    *old = NULL;
    TRY(output_folder_has_pack(&run->out, &has_pack, error));
    if (!has_pack || run->options.overwrite)
        return NAVPACK_OK;
    const navpack_status status = manifest_load(old, run->out.out.text, error);
    if (status == NAVPACK_ERROR_DATA)
        error_append(error, USE_OVERWRITE);
    return status;
}

navpack_status run_check_output(build_run *run, navpack_error *error)
{
    manifest *old;
    buffer texts[2] = {{0}, {0}};
    TRY(load_protected(run, &old, error));
    const navpack_status status = old ? compare_options(run, old, texts, error) : NAVPACK_OK;
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
    manifest_free(old);
    return status;
}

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
        TRY(file_list(path, queue_tree, waiting, error));
    if (waiting->count == SYNCS_PER_ROUND)
        TRY(sync_round(waiting, error));
    waiting->paths[waiting->count] = arena_string(&waiting->memory, path);
    return waiting->paths[waiting->count++] ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status run_sync_tree(build_run *run, const char *folder, navpack_error *error)
{
    sync_list waiting = {.run = run};
    navpack_status status = queue_tree(folder, &waiting, error);
    if (status == NAVPACK_OK)
        status = sync_round(&waiting, error);
    arena_free(&waiting.memory);
    return status;
}

static navpack_status tick(double fraction, void *context, navpack_error *error)
{
    build_run *run = context;
    return run_tick(run, MAX(fraction, run->progress.fraction), error);
}

/* The same ID means the same pack only if its files are still intact. */
static navpack_status confirm_same(build_run *run, const manifest *old, digest id,
                                   navpack_error *error)
{
    if (memcmp(&old->id, &id, sizeof id) != 0)
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: holds a different pack" USE_OVERWRITE,
                    run->out.out.text);
    const verify_listener listener = {.tick = tick, .context = run};
    const navpack_status status = verify_pack(old, (int)run->options.threads, &listener, error);
    if (status == NAVPACK_ERROR_DATA || status == NAVPACK_ERROR_NOT_FOUND)
        error_append(error, USE_OVERWRITE);
    TRY(status);
    run->result->unchanged = true;
    /* The build that published it may have died before this. */
    return file_sync(run->out.out.text, error);
}

navpack_status run_publish(build_run *run, const char *staged, span manifest_text, digest id,
                           navpack_error *error)
{
    manifest *old;
    TRY(load_protected(run, &old, error));
    if (old) {
        const navpack_status status = confirm_same(run, old, id, error);
        manifest_free(old);
        return status;
    }
    TRY(run_sync_tree(run, staged, error));
    run->next_report = 0;
    TRY(run_tick(run, 1, error));
    return output_folder_publish(&run->out, staged, manifest_text, id, error);
}
