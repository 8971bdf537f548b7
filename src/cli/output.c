#include "cli/output.h"

#include <stdio.h>

#include "build/output_folder.h"
#include "os/access.h"
#include "os/process.h"
#include "os/terminal.h"

enum { MAX_LINKS = 40 };

static bool is_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

bool output_is_terminal(const char *path)
{
    return is_stdout(path) ? stream_is_terminal(stdout) : file_is_terminal(path);
}

/* Protecting packs from being overwritten. */

static bool holds_manifest(const char *path)
{
    char start[sizeof MANIFEST_OPENING - 1];
    int fd;
    if (file_kind_of(path) != FILE_REGULAR || file_open(path, &fd, NULL, NULL) != NAVPACK_OK)
        return false;
    const bool read = file_read_at(fd, NULL, 0, start, sizeof start, NULL) == NAVPACK_OK;
    file_close(&fd);
    return read && manifest_has_signature((span){start, sizeof start});
}

/* Returns true for a work folder, for the data folder of `pack`, and for any "data-ID" folder that
 * has a manifest beside it. */
static bool is_pack_folder(const char *folder, const manifest *pack)
{
    digest id;
    const char *name = file_base_name(folder);
    const size_t prefix = strlen(DATA_FOLDER_PREFIX);
    if (strcmp(name, WORK_FOLDER) == 0 || file_is_same(folder, pack->data_folder))
        return true;
    file_path manifest_path;
    return strlen(name) == prefix + DIGEST_TEXT_SIZE - 1 &&
           strncmp(name, DATA_FOLDER_PREFIX, prefix) == 0 && digest_parse(name + prefix, &id) &&
           file_path_format(&manifest_path, NULL, "%.*s" MANIFEST_NAME, (int)(name - folder),
                            folder) == NAVPACK_OK &&
           file_kind_of(manifest_path.text) != FILE_ABSENT;
}

static bool is_within_pack(file_path folder, const manifest *pack)
{
    while (!is_pack_folder(folder.text, pack)) {
        char *slash = strrchr(folder.text, '/');
        if (!slash || strcmp(slash + 1, "..") == 0)
            return false;
        *slash = '\0';
    }
    return true;
}

/* Returns true if `path` is a manifest, or is inside a pack's data or work folder. Its folder is
 * tested both as written and with links resolved, because a pack's data folder may itself be a
 * symbolic link. */
static bool names_pack_file(const char *path, const manifest *pack)
{
    file_path folder, resolved;
    const char *name = file_base_name(path);
    if (strcmp(name, MANIFEST_NAME) == 0 && holds_manifest(path))
        return true;
    if (file_path_format(&folder, NULL, "%.*s", (int)(name - path), path) != NAVPACK_OK)
        return false;
    return is_within_pack(folder, pack) ||
           (file_path_resolve(&resolved, folder.text, NULL) == NAVPACK_OK &&
            is_within_pack(resolved, pack));
}

/* Tests every link in a chain of symbolic links, because some storage tools keep a pack's files as
 * links. */
static bool leads_to_pack_file(const char *path, const manifest *pack)
{
    file_path current;
    if (file_path_format(&current, NULL, "%s", path) != NAVPACK_OK)
        return false;
    for (int links = 0; !names_pack_file(current.text, pack); links++) {
        if (links == MAX_LINKS || !file_follow_link(&current))
            return false;
    }
    return true;
}

/* A folder visitor that returns NAVPACK_END if the tree contains the same file as the path
 * `wanted`. */
static navpack_status search_tree(const char *path, void *wanted, navpack_error *error)
{
    if (file_kind_of_link(path) == FILE_FOLDER)
        return folder_list(path, search_tree, wanted, error);
    return file_is_same(path, wanted) ? NAVPACK_END : NAVPACK_OK;
}

/* Returns true if `path` is a hard link to a manifest, or to one of this pack's files. */
static bool is_hard_link_to_pack_file(const char *path, const manifest *pack)
{
    file_path manifest_path;
    if (file_path_join(&manifest_path, pack->folder, MANIFEST_NAME, NULL) == NAVPACK_OK &&
        file_is_same(path, manifest_path.text))
        return true;
    return file_has_hard_links(path) &&
           (holds_manifest(path) ||
            folder_list(pack->data_folder, search_tree, (void *)path, NULL) == NAVPACK_END);
}

navpack_status output_check(const char *path, const manifest *pack, const char *input,
                            navpack_error *error)
{
    if (is_stdout(path))
        return NAVPACK_OK;
    if (input && file_is_same(path, input))
        return FAIL(error, NAVPACK_ERROR_CONFLICT,
                    "%s: this is the input, %s; write to another file", path, input);
    if (leads_to_pack_file(path, pack) || is_hard_link_to_pack_file(path, pack))
        return FAIL(
            error, NAVPACK_ERROR_CONFLICT,
            "%s: this is part of a pack, which an export would damage; write to another file",
            path);
    return NAVPACK_OK;
}

/* Writing. */

static navpack_status replace(const char *path, span bytes, navpack_error *error)
{
    int fd;
    file_path draft;
    TRY(file_path_format(&draft, error, "%s.%d.tmp", path, (int)process_id()));
    TRY(file_create(draft.text, &fd, error));
    access_set(fd, access_of(path));
    navpack_status status = file_append(fd, draft.text, bytes, error);
    if (status == NAVPACK_OK)
        status = file_finish(&fd, draft.text, error);
    if (status == NAVPACK_OK)
        status = file_rename(draft.text, path, error);
    file_close(&fd);
    if (status != NAVPACK_OK)
        file_remove(draft.text, NULL);
    return status;
}

navpack_status output_write(const char *path, const buffer *contents, navpack_error *error)
{
    const span bytes = buffer_span(contents);
    TRY(buffer_status(contents, error));
    if (is_stdout(path))
        return fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size
                   ? NAVPACK_OK
                   : FAIL_SYSTEM(error, "write", "standard output");
    const file_kind kind = file_kind_of_link(path);
    if (kind == FILE_ABSENT || kind == FILE_REGULAR)
        return replace(path, bytes, error);
    /* Write through a device, a pipe or a symbolic link. A rename would replace the thing
     * itself. */
    if (!file_has_hard_links(path))
        return file_write_through(path, bytes, error);
    /* The link's target has other hard links. One of them may be in a pack, and must keep the old
     * contents, so replace the target instead of writing into it. */
    file_path target;
    TRY(file_path_resolve(&target, path, error));
    return replace(target.text, bytes, error);
}

void output_warning(const char *warning)
{
    fprintf(stderr, "navpack: warning: %s\n", warning);
}

void output_warnings(string_list_view warnings)
{
    FOR_EACH_STRING (warning, warnings)
        output_warning(warning);
}
