/* Examining, reading and writing files. Every error message starts with the file's path. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include "base/buffer.h"
#include "os/path.h"
#include "os/system_error.h"

typedef enum file_kind { FILE_ABSENT, FILE_REGULAR, FILE_FOLDER, FILE_OTHER } file_kind;

/* Returns what kind of entry is at `path`, following symbolic links. An entry that cannot be
 * examined is FILE_OTHER; opening it will report the reason. */
file_kind file_kind_of(const char *path);

/* Like file_kind_of, but does not follow a symbolic link, which is FILE_OTHER. */
file_kind file_kind_of_link(const char *path);

/* The result of stat. Times are in nanoseconds since 1970. */
typedef struct file_info {
    uint64_t device, inode; /* together, these identify the file */
    uint64_t size;
    int64_t modified; /* mtime: last change to the contents; programs can set it */
    int64_t changed;  /* ctime: last change of any kind; programs cannot set it */
} file_info;

/* Calls stat, which follows symbolic links. */
MUST_USE navpack_status file_examine(const char *path, file_info *out, navpack_error *error);

/* Calls fstat. Returns false on failure. */
MUST_USE bool file_examine_open(int fd, file_info *out);

/* Returns whether the file is old enough that any further change will give it a new ctime.
 * Timestamps are coarse, so two changes in quick succession can get the same one. */
bool file_is_settled(const file_info *info);

/* These three follow symbolic links, and return false for a path that cannot be examined. */
bool file_is_readable(const char *path);
bool file_is_terminal(const char *path);
bool file_is_same(const char *path, const char *other);

/* Returns whether `path` is a regular file with more than one hard link. */
bool file_has_hard_links(const char *path);

/* If `path` is a symbolic link, replaces it with the link's target and returns true. Follows only
 * one link, and the target need not exist. */
bool file_follow_link(file_path *path);

/* Sets the file's modification time to now. Failure is ignored. */
void file_touch(const char *path);

/* Opens a regular file for reading, waiting if another process holds a lease on it. Stores the
 * file's size in `*size`, unless `size` is NULL. */
MUST_USE navpack_status file_open(const char *path, int *fd, uint64_t *size, navpack_error *error);

/* Closes `*fd` unless it is negative, and sets it to -1. Errors are ignored, so use file_finish to
 * close a file that was written successfully. */
void file_close(int *fd);

/* Reads exactly `size` bytes at `offset`. `path` is only used in error messages, and may be
 * NULL. */
MUST_USE navpack_status file_read_at(int fd, const char *path, uint64_t offset, void *out,
                                     size_t size, navpack_error *error);

/* Replaces the contents of `out` with the whole file. Fails if the file exceeds
 * LIMIT_FILE_BYTES. */
MUST_USE navpack_status file_read(const char *path, buffer *out, navpack_error *error);

/* Creates a file and opens it for writing. Returns NAVPACK_ERROR_CONFLICT if it already exists. */
MUST_USE navpack_status file_create(const char *path, int *fd, navpack_error *error);

/* Writes all of `bytes`. `path` is only used in error messages. */
MUST_USE navpack_status file_append(int fd, const char *path, span bytes, navpack_error *error);

/* Makes the next write go to the start of the file. `path` is only used in error messages. */
MUST_USE navpack_status file_rewind(int fd, const char *path, navpack_error *error);

/* Closes a written file and sets `*fd` to -1. This can fail, because network storage may not report
 * a full disk until the file is closed. */
MUST_USE navpack_status file_finish(int *fd, const char *path, navpack_error *error);

/* Creates a new file that holds the concatenation of `parts`. Does not wait for the data to reach
 * the disk: call file_sync for that. */
MUST_USE navpack_status file_write(const char *path, const span *parts, size_t count,
                                   navpack_error *error);

/* Opens `path`, creating or truncating it, and writes `bytes`. Unlike file_write, this also works
 * on an existing file, a device or a pipe. */
MUST_USE navpack_status file_write_through(const char *path, span bytes, navpack_error *error);

/* Waits until a file's contents, or a folder's entries, are on the disk. */
MUST_USE navpack_status file_sync(const char *path, navpack_error *error);

/* Renames a file, atomically replacing any file at `to`. */
MUST_USE navpack_status file_rename(const char *from, const char *to, navpack_error *error);
navpack_status file_remove(const char *path, navpack_error *error);

/* Creates the hard link `to` for the file `from`. Where that is not possible, copies the file,
 * which must then be within LIMIT_FILE_BYTES. */
MUST_USE navpack_status file_link(const char *from, const char *to, navpack_error *error);

#endif
