/* Files' paths. */
#ifndef OS_PATH_H
#define OS_PATH_H

#include <limits.h>

#include "base/error.h"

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

/* Whether it looks like one, and names no file. */
bool file_is_url(const char *path);

/* The absolute path, with no links, of something that exists. "" is the working directory. */
MUST_USE navpack_status file_path_resolve(file_path *out, const char *path, navpack_error *error);

#endif
