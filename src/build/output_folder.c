/* A data folder that the manifest does not name is deleted only if a marker in the work folder
 * says that navpack put it there. The marker is written before the folder can be orphaned. */
#include "build/output_folder.h"

#include <assert.h>
#include <fnmatch.h>

#include "os/process.h"
#include "pack/map_file.h"
#include "pack/tile_file.h"

#define LOCK_NAME "lock"
#define MARKER_PREFIX "owns-"
#define LEFT_OVER_PREFIX SCRATCH_PREFIX "left-"

enum { LOCK_ATTEMPTS = 100, READ_AND_WRITE = 0666 };

typedef struct published {
    bool exists;
    bool has_id; /* a damaged manifest may have none */
    digest id;
} published;

static navpack_status read_published(const output_folder *to, published *out, navpack_error *error)
{
    file_path path;
    *out = (published){0};
    TRY(file_path_join(&path, to->out.text, MANIFEST_NAME, error));
    if (file_kind_of_link(path.text) == FILE_ABSENT)
        return NAVPACK_OK;
    buffer text = {0};
    navpack_status status = file_read(path.text, &text, error);
    if (status == NAVPACK_OK && !manifest_is_ours(buffer_span(&text)))
        status = FAIL(error, NAVPACK_ERROR_CONFLICT,
                      "%s: navpack did not write this file and will not replace it; move it, or "
                      "choose another folder",
                      path.text);
    out->exists = true;
    out->has_id = manifest_claimed_id(buffer_span(&text), &out->id);
    buffer_free(&text);
    return status;
}

navpack_status output_folder_has_pack(const output_folder *to, bool *has_pack, navpack_error *error)
{
    published current;
    TRY(read_published(to, &current, error));
    *has_pack = current.exists;
    return NAVPACK_OK;
}

/* Clearing away. */

static bool is_pack_file(const char *name)
{
    digest map;
    for (size_t i = 0; i < SIDE_FILES; i++) {
        if (strcmp(name, side_file_names[i]) == 0)
            return true;
    }
    return fnmatch("*-[0-9][0-9][0-9][0-9][0-9]*" TENSOR_FILE_SUFFIX, name, 0) == 0 ||
           (digest_parse(name, &map) &&
            strcmp(name + DIGEST_TEXT_SIZE - 1, TENSOR_FILE_SUFFIX) == 0);
}

typedef struct old_data {
    const output_folder *to;
    file_path folder;
} old_data;

/* Deletes a pack's own files only. Anything else stays, and so do the folders that hold it. */
static navpack_status remove_data(const char *path, void *context, navpack_error *error)
{
    const old_data *old = context;
    const char *name = file_base_name(path);
    const bool ours = path == old->folder.text || strcmp(name, MAPS_FOLDER) == 0 ||
                      strcmp(name, TILES_FOLDER) == 0 || fnmatch("[0-9a-f][0-9a-f]", name, 0) == 0;
    TRY(old->to->may_delete(path, old->to->context, error));
    const file_kind kind = file_kind_of_link(path);
    if (kind == FILE_FOLDER && ours) {
        TRY(folder_list(path, remove_data, context, error));
        folder_remove(path);
    } else if (kind != FILE_ABSENT && is_pack_file(name)) {
        return file_remove(path, error);
    }
    return NAVPACK_OK;
}

/* Deletes the data folder that a marker names, unless it is the pack's. That may happen only once
 * the manifest that replaced it is on the disk. */
static navpack_status settle_marker(const output_folder *to, const char *marker, digest id)
{
    published current;
    old_data old = {.to = to};
    TRY(read_published(to, &current, NULL));
    if (current.exists && !current.has_id)
        return NAVPACK_OK;
    if (!current.exists || memcmp(&current.id, &id, sizeof id) != 0) {
        TRY(file_sync(to->out.text, NULL));
        TRY(manifest_data_folder(&old.folder, to->out.text, id, NULL));
        TRY(remove_data(old.folder.text, &old, NULL));
    }
    file_remove(marker, NULL);
    return NAVPACK_OK;
}

navpack_status output_folder_discard(const output_folder *to, const char *path,
                                     navpack_error *error)
{
    return folder_remove_tree(path, to->may_delete, to->context, error);
}

/* What another user's killed build left may be theirs alone to delete, but its name is needed. */
static navpack_status clear_scratch(const output_folder *to, const char *path, navpack_error *error)
{
    char unique[DIGEST_TEXT_SIZE];
    file_path aside;
    TRY(output_folder_discard(to, path, error));
    if (file_kind_of_link(path) == FILE_ABSENT ||
        fnmatch(LEFT_OVER_PREFIX "*", file_base_name(path), 0) == 0)
        return NAVPACK_OK;
    TRY(process_unique_name(unique, error));
    TRY(file_path_format(&aside, error, "%s/" LEFT_OVER_PREFIX "%s", to->work.text, unique));
    /* If even this fails, whatever needs the name says so. */
    const navpack_status moved = file_rename(path, aside.text, NULL);
    (void)moved;
    return NAVPACK_OK;
}

static navpack_status sweep_entry(const char *path, void *to, navpack_error *error)
{
    const char *name = file_base_name(path);
    digest id;
    if (fnmatch(SCRATCH_PREFIX "*", name, 0) == 0)
        return clear_scratch(to, path, error);
    if (fnmatch(MARKER_PREFIX "*", name, 0) == 0 && digest_parse(name + strlen(MARKER_PREFIX), &id))
        settle_marker(to, path, id);
    return NAVPACK_OK;
}

static navpack_status expect_only_lock(const char *path, void *context, navpack_error *error)
{
    (void)context, (void)error;
    return fnmatch(LOCK_NAME "*", file_base_name(path), 0) == 0 ? NAVPACK_OK : NAVPACK_END;
}

/* The lock. */

navpack_status output_folder_share(const output_folder *to, const char *path, navpack_error *error)
{
    return access_grant_tree(path, &to->access, to->may_delete, to->context, error);
}

static navpack_status note_access(output_folder *to, navpack_error *error)
{
    file_path path;
    TRY(file_path_join(&path, to->out.text, MANIFEST_NAME, error));
    to->access = access_for_replacing(path.text, to->out.text);
    return NAVPACK_OK;
}

static navpack_status try_lock(output_folder *to, const char *lock, navpack_error *error)
{
    TRY(folder_make(to->work.text, error));
    access_grant(to->work.text, to->access.folders);
    /* Whoever may write in the folder has to open the lock for writing. */
    file_access writable = to->access.folders;
    writable.mode &= READ_AND_WRITE;
    const navpack_status status = file_lock_try(&to->lock, lock, to->exclusive, writable, error);
    if (status != NAVPACK_ERROR_CONFLICT)
        return status;
    if (!to->lock.claim.in_doubt)
        return FAIL(error, status, "%s: another build is writing to this folder", to->out.text);
    error_prefix(error, "%s: another build may be writing to this folder", to->out.text);
    return status;
}

navpack_status output_folder_open(output_folder *to, const char *out, bool exclusive,
                                  file_visitor may_delete, void *context, navpack_error *error)
{
    file_path lock;
    *to = (output_folder){.exclusive = exclusive,
                          .made_out = file_kind_of(out) == FILE_ABSENT,
                          .may_delete = may_delete,
                          .context = context};
    TRY(file_path_format(&to->out, error, "%s", out));
    TRY(file_path_join(&to->work, out, WORK_FOLDER, error));
    TRY(file_path_join(&lock, to->work.text, LOCK_NAME, error));
    TRY(folder_make(out, error));
    TRY(note_access(to, error));
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        const navpack_status status = try_lock(to, lock.text, error);
        if (status == NAVPACK_OK)
            return exclusive ? folder_list(to->work.text, sweep_entry, to, error) : NAVPACK_OK;
        if (status != NAVPACK_TIMEOUT)
            return status;
    }
    return FAIL(error, NAVPACK_ERROR_IO, "%s: cannot lock: the file keeps vanishing", lock.text);
}

void output_folder_close(output_folder *to)
{
    if (!to->lock.held)
        return;
    file_path lock;
    const bool is_clear = to->exclusive &&
                          folder_list(to->work.text, sweep_entry, to, NULL) == NAVPACK_OK &&
                          folder_list(to->work.text, expect_only_lock, NULL, NULL) == NAVPACK_OK &&
                          file_path_join(&lock, to->work.text, LOCK_NAME, NULL) == NAVPACK_OK;
    file_lock_release(&to->lock, is_clear ? lock.text : NULL);
    if (to->exclusive && folder_remove(to->work.text) && to->made_out)
        folder_remove(to->out.text);
}

/* Publishing. */

static navpack_status write_marker(const output_folder *to, digest id, navpack_error *error)
{
    char digits[DIGEST_TEXT_SIZE];
    file_path path;
    TRY(file_path_format(&path, error, "%s/" MARKER_PREFIX "%s", to->work.text,
                         digest_format(digits, id)));
    return file_kind_of(path.text) == FILE_ABSENT ? file_write(path.text, NULL, 0, error)
                                                  : NAVPACK_OK;
}

/* Moves `from` into `folder`. A data folder that is already there has the same ID, so the same
 * bytes unless it is damaged; replacing its files one by one mends it and keeps it whole. */
static navpack_status move_into(const char *from, void *folder, navpack_error *error)
{
    file_path to;
    TRY(file_path_join(&to, folder, file_base_name(from), error));
    if (file_kind_of(to.text) != FILE_FOLDER)
        return file_rename(from, to.text, error);
    TRY(folder_list(from, move_into, to.text, error));
    return file_sync(to.text, error);
}

static navpack_status sync_parent(const output_folder *to, navpack_error *error)
{
    file_path parent;
    TRY(file_path_join(&parent, to->out.text, "..", error));
    return file_is_readable(parent.text) ? file_sync(parent.text, error) : NAVPACK_OK;
}

navpack_status output_folder_publish(const output_folder *to, const char *staged,
                                     span manifest_text, digest id, navpack_error *error)
{
    assert(to->exclusive && to->lock.held);
    published old;
    file_path data, draft, final;
    TRY(manifest_data_folder(&data, to->out.text, id, error));
    TRY(file_path_join(&draft, to->work.text, SCRATCH_PREFIX MANIFEST_NAME, error));
    TRY(file_path_join(&final, to->out.text, MANIFEST_NAME, error));
    TRY(read_published(to, &old, error));

    if (to->made_out)
        TRY(sync_parent(to, error));
    TRY(write_marker(to, id, error));
    if (old.has_id)
        TRY(write_marker(to, old.id, error));
    TRY(file_write(draft.text, &manifest_text, 1, error));
    access_grant(draft.text, to->access.files);
    TRY(file_sync(draft.text, error));
    TRY(file_sync(to->work.text, error));

    if (file_kind_of(data.text) == FILE_ABSENT) {
        TRY(file_rename(staged, data.text, error));
    } else {
        TRY(folder_list(staged, move_into, data.text, error));
        TRY(file_sync(data.text, error));
    }
    TRY(file_sync(to->out.text, error));
    TRY(file_rename(draft.text, final.text, error));
    return file_sync(to->out.text, error);
}
