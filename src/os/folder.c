#include "os/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns true if the folder was created or already exists. Otherwise errno has mkdir's error. */
static bool make_folder(const char *path)
{
    if (mkdir(path, 0777) == 0)
        return true;
    const int reason = errno;
    if (reason != ENOENT && file_kind_of(path) == FILE_FOLDER)
        return true;
    errno = reason;
    return false;
}

navpack_status folder_make(const char *path, navpack_error *error)
{
    if (make_folder(path))
        return NAVPACK_OK;
    const char *name = file_base_name(path);
    if (errno == ENOENT && name > path + 1) {
        file_path parent;
        TRY(file_path_format(&parent, error, "%.*s", (int)(name - path - 1), path));
        TRY(folder_make(parent.text, error));
        if (make_folder(path))
            return NAVPACK_OK;
    }
    return FAIL_SYSTEM(error, "make the folder", path);
}

static int is_not_dot_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

navpack_status folder_list(const char *folder, file_visitor visit, void *context,
                           navpack_error *error)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_not_dot_entry, by_name);
    if (count < 0)
        return FAIL_SYSTEM(error, "list", folder);
    navpack_status status = NAVPACK_OK;
    for (int i = 0; i < count; i++) {
        file_path path;
        if (status == NAVPACK_OK)
            status = file_path_join(&path, folder, entries[i]->d_name, error);
        if (status == NAVPACK_OK)
            status = visit(path.text, context, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}

navpack_status folder_remove_tree(const char *path, file_visitor permit, void *context,
                                  navpack_error *error)
{
    if (permit)
        TRY(permit(path, context, error));
    if (file_kind_of_link(path) != FILE_FOLDER) {
        unlink(path);
        return NAVPACK_OK;
    }
    DIR *folder = opendir(path);
    navpack_status status = NAVPACK_OK;
    for (const struct dirent *entry; folder && status == NAVPACK_OK && (entry = readdir(folder));) {
        file_path inner;
        if (is_not_dot_entry(entry) &&
            file_path_join(&inner, path, entry->d_name, NULL) == NAVPACK_OK)
            status = folder_remove_tree(inner.text, permit, context, error);
    }
    if (folder)
        closedir(folder);
    rmdir(path);
    return status;
}

bool folder_remove(const char *path)
{
    return rmdir(path) == 0;
}

navpack_status folder_rename(const char *from, const char *to, navpack_error *error)
{
    if (rename(from, to) == 0)
        return NAVPACK_OK;
    if (errno == ENOTEMPTY || errno == EEXIST)
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: the folder already exists", to);
    return FAIL_SYSTEM(error, "move into place", to);
}
