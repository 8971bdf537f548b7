#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "os/clock.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

/* The largest size passed to one read or write call. macOS rejects sizes of 2 GiB or more. */
#define MAX_TRANSFER_BYTES GIB

/* `result` is the return value of the stat or lstat call that filled in `info`. */
static file_kind kind_from(int result, const struct stat *info)
{
    if (result != 0)
        return errno == ENOENT || errno == ENOTDIR ? FILE_ABSENT : FILE_OTHER;
    if (S_ISDIR(info->st_mode))
        return FILE_FOLDER;
    return S_ISREG(info->st_mode) ? FILE_REGULAR : FILE_OTHER;
}

file_kind file_kind_of(const char *path)
{
    struct stat info;
    return kind_from(stat(path, &info), &info);
}

file_kind file_kind_of_link(const char *path)
{
    struct stat info;
    return kind_from(lstat(path, &info), &info);
}

/* Converts to nanoseconds since 1970. A time after the year 2262 wraps around. */
static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec);
}

static file_info info_from(const struct stat *info)
{
    return (file_info){(uint64_t)info->st_dev, info->st_ino, (uint64_t)info->st_size,
                       nanoseconds(info->st_mtim), nanoseconds(info->st_ctim)};
}

navpack_status file_examine(const char *path, file_info *out, navpack_error *error)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return FAIL_SYSTEM(error, "examine", path);
    *out = info_from(&info);
    return NAVPACK_OK;
}

bool file_examine_open(int fd, file_info *out)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return false;
    *out = info_from(&info);
    return true;
}

bool file_is_settled(const file_info *info)
{
    /* Assume that timestamps have a resolution of 20 ms. If this one is a whole second, assume 2 s,
     * because some file systems store only even seconds. */
    const int64_t second = 1000000000, tick = info->changed % second ? second / 50 : 2 * second;
    return info->changed <= wall_nanoseconds() - tick;
}

bool file_is_readable(const char *path)
{
    return access(path, R_OK) == 0;
}

bool file_is_terminal(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISCHR(info.st_mode))
        return false;
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    const bool is_terminal = fd >= 0 && isatty(fd);
    file_close(&fd);
    return is_terminal;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool file_has_hard_links(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_nlink > 1;
}

bool file_follow_link(file_path *path)
{
    char target[PATH_MAX];
    const ssize_t length = readlink(path->text, target, sizeof target - 1);
    if (length <= 0)
        return false;
    const file_path link = *path;
    const int folder_length = *target == '/' ? 0 : (int)(file_base_name(link.text) - link.text);
    return file_path_format(path, NULL, "%.*s%.*s", folder_length, link.text, (int)length,
                            target) == NAVPACK_OK;
}

void file_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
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

static int open_to_read(const char *path)
{
    /* Without O_NONBLOCK, open would block if the path is a named pipe. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0 || errno != EWOULDBLOCK || file_kind_of(path) != FILE_REGULAR)
        return fd;
    /* Another process, such as a file server, holds a lease on the file. Wait for it: the kernel
     * breaks the lease if the holder does not release it in time. */
    do
        fd = open(path, O_RDONLY | O_CLOEXEC);
    while (fd < 0 && errno == EINTR);
    return fd;
}

navpack_status file_open(const char *path, int *fd, uint64_t *size, navpack_error *error)
{
    *fd = open_to_read(path);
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
        const ssize_t got = pread(fd, (char *)out + done, MIN(size - done, MAX_TRANSFER_BYTES),
                                  (off_t)(offset + done));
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
        const ssize_t written =
            write(fd, (const char *)bytes.data + done, MIN(bytes.size - done, MAX_TRANSFER_BYTES));
        if (written < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, "write", path);
        done += (size_t)MAX(written, 0);
    }
    return NAVPACK_OK;
}

navpack_status file_rewind(int fd, const char *path, navpack_error *error)
{
    return lseek(fd, 0, SEEK_SET) == 0 ? NAVPACK_OK : FAIL_SYSTEM(error, "write", path);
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
#ifdef __linux__
    /* Start writing to disk now, so that file_sync has less to wait for. Errors can be ignored
     * here, because file_sync reports them. */
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
    return file_finish(&fd, path, error);
}

navpack_status file_write_through(const char *path, span bytes, navpack_error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return FAIL_SYSTEM(error, "open", path);
    navpack_status status = file_append(fd, path, bytes, error);
    if (status == NAVPACK_OK)
        status = file_finish(&fd, path, error);
    file_close(&fd);
    return status;
}

navpack_status file_sync(const char *path, navpack_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_SYSTEM(error, "open", path);
#ifdef __APPLE__
    /* On macOS, fsync alone lets the drive reorder writes. */
    fcntl(fd, F_BARRIERFSYNC);
#endif
    /* Some file systems cannot sync a folder, and report that with EINVAL. */
    const bool synced = fsync(fd) == 0 || errno == EINVAL;
    const navpack_status status = synced ? NAVPACK_OK : FAIL_SYSTEM(error, "sync", path);
    file_close(&fd);
    return status;
}

navpack_status file_rename(const char *from, const char *to, navpack_error *error)
{
    return rename(from, to) == 0 ? NAVPACK_OK : FAIL_SYSTEM(error, "move into place", to);
}

navpack_status file_remove(const char *path, navpack_error *error)
{
    return unlink(path) == 0 ? NAVPACK_OK : FAIL_SYSTEM(error, "delete", path);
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
