/* Files. Every error starts with the path concerned. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include "base/buffer.h"
#include "os/path.h"
#include "os/system_error.h"

typedef enum file_kind { FILE_ABSENT, FILE_REGULAR, FILE_FOLDER, FILE_OTHER } file_kind;

/* Follows symbolic links. What cannot be examined is FILE_OTHER, and opening it tells why. */
file_kind file_kind_of(const char *path);

/* The same, but a symbolic link is FILE_OTHER. */
file_kind file_kind_of_link(const char *path);

/* Times count nanoseconds since 1970. */
typedef struct file_info {
    uint64_t device, inode; /* together they tell a file from every other */
    uint64_t size;
    int64_t modified; /* its contents, which a program can set to any time */
    int64_t changed;  /* anything about it, which a program cannot set */
} file_info;

/* Follows symbolic links. */
MUST_USE navpack_status file_examine(const char *path, file_info *out, navpack_error *error);
MUST_USE bool file_examine_open(int fd, file_info *out);

/* Whether any later change to the file will show in its times, which are coarse. */
bool file_is_settled(const file_info *info);

/* These follow symbolic links, and are false for what cannot be examined. */
bool file_is_readable(const char *path);
bool file_is_terminal(const char *path);
bool file_is_same(const char *path, const char *other);

/* Whether it is a regular file with hard links. */
bool file_has_other_names(const char *path);

/* If `path` is a symbolic link, moves it one step, to what the link names. That need not exist. */
bool file_follow_link(file_path *path);

/* Makes now the time at which it was modified, if that is allowed. */
void file_touch(const char *path);

/* Opens a regular file for reading, and waits if another process has a lease on it. `size` may be
 * NULL. */
MUST_USE navpack_status file_open(const char *path, int *fd, uint64_t *size, navpack_error *error);

/* Closes `*fd` unless it is negative, and sets it to -1. For files that were only read. */
void file_close(int *fd);

/* Reads exactly `size` bytes. `path` is for messages, and may be NULL. */
MUST_USE navpack_status file_read_at(int fd, const char *path, uint64_t offset, void *out,
                                     size_t size, navpack_error *error);

/* Replaces the contents of `out` with the whole file, up to LIMIT_FILE_BYTES. */
MUST_USE navpack_status file_read(const char *path, buffer *out, navpack_error *error);

/* Creates a file for writing. NAVPACK_ERROR_CONFLICT if it exists. */
MUST_USE navpack_status file_create(const char *path, int *fd, navpack_error *error);
MUST_USE navpack_status file_append(int fd, const char *path, span bytes, navpack_error *error);

/* Closes a written file, which is when network storage reports a full disk. Sets `*fd` to -1. */
MUST_USE navpack_status file_finish(int *fd, const char *path, navpack_error *error);

/* Creates a file from pieces and starts writing it to the disk, for a later file_sync. */
MUST_USE navpack_status file_write(const char *path, const span *parts, size_t count,
                                   navpack_error *error);

/* Writes into whatever the path leads to, such as a device or a pipe, in place of its contents. */
MUST_USE navpack_status file_write_through(const char *path, span bytes, navpack_error *error);

/* Waits until a file, or a folder's list of names, is on the disk. */
MUST_USE navpack_status file_sync(const char *path, navpack_error *error);
MUST_USE navpack_status file_rename(const char *from, const char *to, navpack_error *error);
navpack_status file_remove(const char *path, navpack_error *error);

/* Gives a file a second name; on a file system that cannot, copies it. */
MUST_USE navpack_status file_link(const char *from, const char *to, navpack_error *error);

#endif
