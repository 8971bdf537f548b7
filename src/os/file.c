#include "os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/number.h"

navpack_status file_path_format(file_path *out, navpack_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(out->text, sizeof out->text, format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= sizeof out->text)
        return FAIL(error, NAVPACK_ERROR_IO, "%.200s...: the path is too long", out->text);
    return NAVPACK_OK;
}

navpack_status file_path_join(file_path *out, const char *folder, const char *name,
                              navpack_error *error)
{
    const size_t length = strlen(folder);
    const bool needs_slash = length > 0 && folder[length - 1] != '/';
    return file_path_format(out, error, "%s%s%s", folder, needs_slash ? "/" : "", name);
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool file_has_suffix(const char *path, const char *suffix)
{
    const size_t length = strlen(path), tail = strlen(suffix);
    return length >= tail && strcasecmp_l(path + length - tail, suffix, number_locale()) == 0;
}

file_kind file_kind_of(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return errno == ENOENT || errno == ENOTDIR ? FILE_ABSENT : FILE_OTHER;
    if (S_ISDIR(info.st_mode))
        return FILE_FOLDER;
    return S_ISREG(info.st_mode) ? FILE_REGULAR : FILE_OTHER;
}

static navpack_status check_regular(int fd, const char *path, uint64_t *size, navpack_error *error)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return FAIL_SYSTEM(error, "examine", path);
    if (!S_ISREG(info.st_mode))
        return FAIL_DATA(error, "%s: expected a file, found %s", path,
                         S_ISDIR(info.st_mode) ? "a folder" : "a pipe or a device");
    if (size)
        *size = (uint64_t)info.st_size;
    return NAVPACK_OK;
}

navpack_status file_open(const char *path, int *fd, uint64_t *size, navpack_error *error)
{
    /* Without O_NONBLOCK, a named pipe in place of the file would hang here. */
    *fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*fd < 0)
        return FAIL_SYSTEM(error, "open", path);
    const navpack_status status = check_regular(*fd, path, size, error);
    if (status != NAVPACK_OK)
        file_close(fd);
    return status;
}

void file_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

navpack_status file_read_at(int fd, const char *path, uint64_t offset, void *out, size_t size,
                            navpack_error *error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(fd, (char *)out + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, "read", path);
        if (got == 0)
            return FAIL_DATA(error, "%s%sthe file is cut short: it has no byte %" PRIu64,
                             path ? path : "", path ? ": " : "", offset + done);
        done += (size_t)MAX(got, 0);
    }
    return NAVPACK_OK;
}

static navpack_status read_whole(int fd, const char *path, uint64_t size, buffer *out,
                                 navpack_error *error)
{
    if (size > LIMIT_FILE_BYTES)
        return FAIL_DATA(error, "%s: the file has %" PRIu64 " bytes; the limit is %zu", path, size,
                         LIMIT_FILE_BYTES);
    buffer_clear(out);
    void *contents = buffer_extend(out, size);
    return contents ? file_read_at(fd, path, 0, contents, size, error) : FAIL_MEMORY(error);
}

navpack_status file_read(const char *path, buffer *out, navpack_error *error)
{
    int fd;
    uint64_t size;
    TRY(file_open(path, &fd, &size, error));
    const navpack_status status = read_whole(fd, path, size, out, error);
    file_close(&fd);
    return status;
}

navpack_status file_create(const char *path, int *fd, navpack_error *error)
{
    *fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (*fd < 0 && errno == EEXIST)
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: the file already exists", path);
    return *fd < 0 ? FAIL_SYSTEM(error, "create", path) : NAVPACK_OK;
}

navpack_status file_append(int fd, const char *path, span bytes, navpack_error *error)
{
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t put = write(fd, (const char *)bytes.data + done, bytes.size - done);
        if (put < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, "write", path);
        done += (size_t)MAX(put, 0);
    }
    return NAVPACK_OK;
}

navpack_status file_finish(int *fd, const char *path, navpack_error *error)
{
    const int result = close(*fd);
    *fd = -1;
    return result != 0 && errno != EINTR ? FAIL_SYSTEM(error, "write", path) : NAVPACK_OK;
}

navpack_status file_write(const char *path, const span *parts, size_t count, navpack_error *error)
{
    int fd;
    TRY(file_create(path, &fd, error));
    for (size_t i = 0; i < count; i++) {
        const navpack_status status = file_append(fd, path, parts[i], error);
        if (status != NAVPACK_OK) {
            file_close(&fd);
            return status;
        }
    }
    /* Only a hint: file_sync reports whatever goes wrong. */
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return file_finish(&fd, path, error);
}

navpack_status file_sync(const char *path, navpack_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_SYSTEM(error, "open", path);
    /* Some file systems have no way to sync a folder, and say so with EINVAL. */
    const bool synced = fsync(fd) == 0 || errno == EINVAL;
    const navpack_status status = synced ? NAVPACK_OK : FAIL_SYSTEM(error, "sync", path);
    file_close(&fd);
    return status;
}

navpack_status file_rename(const char *from, const char *to, navpack_error *error)
{
    return rename(from, to) == 0 ? NAVPACK_OK : FAIL_SYSTEM(error, "move into place", to);
}

navpack_status file_link(const char *from, const char *to, navpack_error *error)
{
    if (link(from, to) == 0)
        return NAVPACK_OK;
    if (errno != EPERM && errno != EOPNOTSUPP && errno != ENOSYS && errno != EXDEV)
        return FAIL_SYSTEM(error, "link", to);
    buffer contents = {0};
    navpack_status status = file_read(from, &contents, error);
    if (status == NAVPACK_OK)
        status = file_write(to, &(span){contents.data, contents.size}, 1, error);
    buffer_free(&contents);
    return status;
}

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

navpack_status file_make_folders(const char *path, navpack_error *error)
{
    if (make_folder(path))
        return NAVPACK_OK;
    const char *name = file_base_name(path);
    if (errno == ENOENT && name > path + 1) {
        file_path parent;
        TRY(file_path_format(&parent, error, "%.*s", (int)(name - path - 1), path));
        TRY(file_make_folders(parent.text, error));
        if (make_folder(path))
            return NAVPACK_OK;
    }
    return FAIL_SYSTEM(error, "make the folder", path);
}

static int is_real_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

navpack_status file_list(const char *folder, file_visitor visit, void *context,
                         navpack_error *error)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_real_entry, by_name);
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

navpack_status file_remove_tree(const char *path, file_visitor permit, void *context,
                                navpack_error *error)
{
    struct stat info;
    if (permit)
        TRY(permit(path, context, error));
    if (lstat(path, &info) != 0 || !S_ISDIR(info.st_mode)) {
        unlink(path);
        return NAVPACK_OK;
    }
    DIR *folder = opendir(path);
    navpack_status status = NAVPACK_OK;
    for (const struct dirent *entry; folder && status == NAVPACK_OK && (entry = readdir(folder));) {
        file_path inner;
        if (is_real_entry(entry) && file_path_join(&inner, path, entry->d_name, NULL) == NAVPACK_OK)
            status = file_remove_tree(inner.text, permit, context, error);
    }
    if (folder)
        closedir(folder);
    rmdir(path);
    return status;
}
