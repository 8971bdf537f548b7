/* Building and inspecting file paths. */
#ifndef OS_PATH_H
#define OS_PATH_H

#include <limits.h>

#include "base/error.h"

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

/* Formats a path as printf does. Fails if the result does not fit in PATH_MAX bytes. */
MUST_USE navpack_status file_path_format(file_path *out, navpack_error *error, const char *format,
                                         ...) PRINTF_LIKE(3);

/* Joins a folder and a name, adding a slash if one is needed. */
MUST_USE navpack_status file_path_join(file_path *out, const char *folder, const char *name,
                                       navpack_error *error);

/* Returns the part of `path` after its last slash, or all of it if it has none. */
const char *file_base_name(const char *path);

/* Returns whether `path` ends with `suffix`, ignoring ASCII letter case. */
bool file_has_suffix(const char *path, const char *suffix);

/* Returns whether `path` contains "://" and is not the name of an existing file. */
bool file_is_url(const char *path);

/* Makes the path of an existing file or folder absolute, and resolves its symbolic links. An empty
 * path means the working directory. */
MUST_USE navpack_status file_path_resolve(file_path *out, const char *path, navpack_error *error);

#endif
