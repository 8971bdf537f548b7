/* Files and folders. Every error starts with the path concerned. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include <limits.h>

#include "base/buffer.h"

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

MUST_USE navpack_status file_path_format(file_path *out, navpack_error *error, const char *format,
                                         ...) PRINTF_LIKE(3);
MUST_USE navpack_status file_path_join(file_path *out, const char *folder, const char *name,
                                       navpack_error *error);

/* The part after the last slash. */
const char *file_base_name(const char *path);

/* In any letter case. */
bool file_has_suffix(const char *path, const char *suffix);

typedef enum file_kind { FILE_ABSENT, FILE_REGULAR, FILE_FOLDER, FILE_OTHER } file_kind;

/* Follows symbolic links. What cannot be examined is FILE_OTHER, and opening it tells why. */
file_kind file_kind_of(const char *path);

/* Opens a regular file for reading. `size` may be NULL. */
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

/* Waits until a file, or a folder's list of names, is on the disk. */
MUST_USE navpack_status file_sync(const char *path, navpack_error *error);
MUST_USE navpack_status file_rename(const char *from, const char *to, navpack_error *error);

/* Gives a file a second name; on a file system that cannot, copies it. */
MUST_USE navpack_status file_link(const char *from, const char *to, navpack_error *error);

/* Makes a folder and its parents, unless they exist. */
MUST_USE navpack_status file_make_folders(const char *path, navpack_error *error);

typedef navpack_status (*file_visitor)(const char *path, void *context, navpack_error *error);

/* Visits a folder's entries in byte order, until one visit does not return NAVPACK_OK. */
MUST_USE navpack_status file_list(const char *folder, file_visitor visit, void *context,
                                  navpack_error *error);

/* Deletes a file or a whole tree as far as it can, without following links. `permit`, which may be
 * NULL, is asked before each entry. Only its refusal is a failure. */
navpack_status file_remove_tree(const char *path, file_visitor permit, void *context,
                                navpack_error *error);

#endif
