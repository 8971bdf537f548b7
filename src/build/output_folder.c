/* An old data folder is deleted only if a marker file in the work folder, "owns-ID", says that
 * navpack created it. Publishing writes markers for both the old and the new data before it changes
 * anything, so whichever ends up unused can be cleaned up after a crash. */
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

/* What the output folder's current manifest says. */
typedef struct published {
    bool exists;
    bool has_id; /* a damaged manifest may have none */
    digest id;
} published;

static navpack_status read_published(const output_folder *output, published *out,
                                     navpack_error *error)
{
    file_path path;
    *out = (published){0};
    TRY(file_path_join(&path, output->out.text, MANIFEST_NAME, error));
    if (file_kind_of_link(path.text) == FILE_ABSENT)
        return NAVPACK_OK;
    buffer text = {0};
    navpack_status status = file_read(path.text, &text, error);
    if (status == NAVPACK_OK && !manifest_has_signature(buffer_span(&text)))
        status = FAIL(error, NAVPACK_ERROR_CONFLICT,
                      "%s: navpack did not write this file and will not replace it; move it, or "
                      "choose another folder",
                      path.text);
    out->exists = true;
    out->has_id = manifest_claimed_id(buffer_span(&text), &out->id);
    buffer_free(&text);
    return status;
}

navpack_status output_folder_has_pack(const output_folder *output, bool *has_pack,
                                      navpack_error *error)
{
    published current;
    TRY(read_published(output, &current, error));
    *has_pack = current.exists;
    return NAVPACK_OK;
}

/* Cleaning up. */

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
    const output_folder *output;
    file_path folder;
} old_data;

/* Deletes only the files that belong to a pack. Any other file is kept, along with the folders that
 * contain it. */
static navpack_status remove_data(const char *path, void *context, navpack_error *error)
{
    const old_data *old = context;
    const char *name = file_base_name(path);
    const bool ours = path == old->folder.text || strcmp(name, MAPS_FOLDER) == 0 ||
                      strcmp(name, TILES_FOLDER) == 0 || fnmatch("[0-9a-f][0-9a-f]", name, 0) == 0;
    if (old->output->may_delete)
        TRY(old->output->may_delete(path, old->output->context, error));
    const file_kind kind = file_kind_of_link(path);
    if (kind == FILE_FOLDER && ours) {
        TRY(folder_list(path, remove_data, context, error));
        folder_remove(path);
    } else if (kind != FILE_ABSENT && is_pack_file(name)) {
        return file_remove(path, error);
    }
    return NAVPACK_OK;
}

/* Deletes a marker, and the data folder that it names unless the current pack uses that folder. The
 * output folder is synced first, so that the data is never deleted before the manifest that
 * replaced it is on disk. If the manifest is too damaged to have an ID, nothing is deleted. */
static navpack_status resolve_marker(const output_folder *output, const char *marker, digest id)
{
    published current;
    old_data old = {.output = output};
    TRY(read_published(output, &current, NULL));
    if (current.exists && !current.has_id)
        return NAVPACK_OK;
    if (!current.exists || memcmp(&current.id, &id, sizeof id) != 0) {
        TRY(file_sync(output->out.text, NULL));
        TRY(manifest_data_folder(&old.folder, output->out.text, id, NULL));
        TRY(remove_data(old.folder.text, &old, NULL));
    }
    file_remove(marker, NULL);
    return NAVPACK_OK;
}

navpack_status output_folder_discard(const output_folder *output, const char *path,
                                     navpack_error *error)
{
    return folder_remove_tree(path, output->may_delete, output->context, error);
}

/* Deletes a scratch file or folder. If another user's build left it, we may lack permission. It is
 * then renamed, because this build needs the name. */
static navpack_status clear_scratch(const output_folder *output, const char *path,
                                    navpack_error *error)
{
    char unique[DIGEST_TEXT_SIZE];
    file_path aside;
    TRY(output_folder_discard(output, path, error));
    if (file_kind_of_link(path) == FILE_ABSENT ||
        fnmatch(LEFT_OVER_PREFIX "*", file_base_name(path), 0) == 0)
        return NAVPACK_OK;
    TRY(process_unique_name(unique, error));
    TRY(file_path_format(&aside, error, "%s/" LEFT_OVER_PREFIX "%s", output->work.text, unique));
    /* If the rename fails too, the step that needs the name will report the error. */
    const navpack_status moved = file_rename(path, aside.text, NULL);
    (void)moved;
    return NAVPACK_OK;
}

static navpack_status sweep_entry(const char *path, void *output, navpack_error *error)
{
    const char *name = file_base_name(path);
    digest id;
    if (fnmatch(SCRATCH_PREFIX "*", name, 0) == 0)
        return clear_scratch(output, path, error);
    if (fnmatch(MARKER_PREFIX "*", name, 0) == 0 && digest_parse(name + strlen(MARKER_PREFIX), &id))
        resolve_marker(output, path, id);
    return NAVPACK_OK;
}

/* A folder visitor that returns NAVPACK_END at the first entry that is not one of the lock's
 * files. */
static navpack_status expect_only_lock(const char *path, void *context, navpack_error *error)
{
    (void)context, (void)error;
    return fnmatch(LOCK_NAME "*", file_base_name(path), 0) == 0 ? NAVPACK_OK : NAVPACK_END;
}

/* The lock. */

navpack_status output_folder_grant_access(const output_folder *output, const char *path,
                                          navpack_error *error)
{
    return access_grant_tree(path, &output->access, output->may_delete, output->context, error);
}

static navpack_status read_access(output_folder *output, navpack_error *error)
{
    file_path path;
    TRY(file_path_join(&path, output->out.text, MANIFEST_NAME, error));
    output->access = access_for_replacing(path.text, output->out.text);
    return NAVPACK_OK;
}

static navpack_status try_lock(output_folder *output, const char *lock, navpack_error *error)
{
    TRY(folder_make(output->work.text, error));
    access_grant(output->work.text, output->access.folders);
    /* Anyone who may write in the folder must be able to open the lock file for writing. */
    file_access writable = output->access.folders;
    writable.mode &= READ_AND_WRITE;
    const navpack_status status =
        file_lock_try(&output->lock, lock, output->exclusive, writable, error);
    if (status != NAVPACK_ERROR_CONFLICT)
        return status;
    if (!output->lock.claim.holder_unverifiable)
        return FAIL(error, status, "%s: another build is writing to this folder", output->out.text);
    error_prefix(error, "%s: another build may be writing to this folder", output->out.text);
    return status;
}

navpack_status output_folder_open(output_folder *output, const char *out, bool exclusive,
                                  file_visitor may_delete, void *context, navpack_error *error)
{
    file_path lock;
    *output = (output_folder){.exclusive = exclusive,
                              .made_out = file_kind_of(out) == FILE_ABSENT,
                              .may_delete = may_delete,
                              .context = context};
    TRY(file_path_format(&output->out, error, "%s", out));
    TRY(file_path_join(&output->work, out, WORK_FOLDER, error));
    TRY(file_path_join(&lock, output->work.text, LOCK_NAME, error));
    TRY(folder_make(out, error));
    TRY(read_access(output, error));
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        const navpack_status status = try_lock(output, lock.text, error);
        if (status == NAVPACK_OK)
            return exclusive ? folder_list(output->work.text, sweep_entry, output, error)
                             : NAVPACK_OK;
        /* NAVPACK_TIMEOUT means that a departing build deleted the lock file, so try again. */
        if (status != NAVPACK_TIMEOUT)
            return status;
    }
    return FAIL(error, NAVPACK_ERROR_IO, "%s: cannot lock: the file keeps vanishing", lock.text);
}

void output_folder_close(output_folder *output)
{
    if (!output->lock.held)
        return;
    file_path lock;
    const bool is_clear =
        output->exclusive &&
        folder_list(output->work.text, sweep_entry, output, NULL) == NAVPACK_OK &&
        folder_list(output->work.text, expect_only_lock, NULL, NULL) == NAVPACK_OK &&
        file_path_join(&lock, output->work.text, LOCK_NAME, NULL) == NAVPACK_OK;
    file_lock_release(&output->lock, is_clear ? lock.text : NULL);
    if (output->exclusive && folder_remove(output->work.text) && output->made_out)
        folder_remove(output->out.text);
}

/* Publishing. */

static navpack_status write_marker(const output_folder *output, digest id, navpack_error *error)
{
    char digits[DIGEST_TEXT_SIZE];
    file_path path;
    TRY(file_path_format(&path, error, "%s/" MARKER_PREFIX "%s", output->work.text,
                         digest_format(digits, id)));
    return file_kind_of(path.text) == FILE_ABSENT ? file_write(path.text, NULL, 0, error)
                                                  : NAVPACK_OK;
}

/* Moves `from` into `folder`, merging with any subfolder of the same name. This is used when a data
 * folder with the new ID already exists. It has the same bytes unless it is damaged, so replacing
 * its files one at a time repairs it, and it is complete at every moment. */
static navpack_status move_into(const char *from, void *folder, navpack_error *error)
{
    file_path target;
    TRY(file_path_join(&target, folder, file_base_name(from), error));
    if (file_kind_of(target.text) != FILE_FOLDER)
        return file_rename(from, target.text, error);
    TRY(folder_list(from, move_into, target.text, error));
    return file_sync(target.text, error);
}

static navpack_status sync_parent(const output_folder *output, navpack_error *error)
{
    file_path parent;
    TRY(file_path_join(&parent, output->out.text, "..", error));
    return file_is_readable(parent.text) ? file_sync(parent.text, error) : NAVPACK_OK;
}

navpack_status output_folder_publish(const output_folder *output, const char *staged,
                                     span manifest_text, digest id, navpack_error *error)
{
    assert(output->exclusive && output->lock.held);
    published old;
    file_path data, draft, final;
    TRY(manifest_data_folder(&data, output->out.text, id, error));
    TRY(file_path_join(&draft, output->work.text, SCRATCH_PREFIX MANIFEST_NAME, error));
    TRY(file_path_join(&final, output->out.text, MANIFEST_NAME, error));
    TRY(read_published(output, &old, error));

    if (output->made_out)
        TRY(sync_parent(output, error));
    TRY(write_marker(output, id, error));
    if (old.has_id)
        TRY(write_marker(output, old.id, error));
    TRY(file_write(draft.text, &manifest_text, 1, error));
    access_grant(draft.text, output->access.files);
    TRY(file_sync(draft.text, error));
    TRY(file_sync(output->work.text, error));

    if (file_kind_of(data.text) == FILE_ABSENT) {
        TRY(file_rename(staged, data.text, error));
    } else {
        TRY(folder_list(staged, move_into, data.text, error));
        TRY(file_sync(data.text, error));
    }
    TRY(file_sync(output->out.text, error));
    /* This rename is the moment of publishing. */
    TRY(file_rename(draft.text, final.text, error));
    return file_sync(output->out.text, error);
}

navpack_status output_folder_publish_file(const output_folder *output, const char *staged,
                                          const char *name, navpack_error *error)
{
    assert(output->exclusive && output->lock.held);
    file_path final;
    TRY(file_path_join(&final, output->out.text, name, error));
    if (output->made_out)
        TRY(sync_parent(output, error));
    access_grant(staged, access_for_replacing(final.text, output->out.text).files);
    TRY(file_sync(staged, error));
    TRY(file_rename(staged, final.text, error));
    return file_sync(output->out.text, error);
}
