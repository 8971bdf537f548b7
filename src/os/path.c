#include "os/path.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/number.h"
#include "os/system_error.h"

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

bool file_is_url(const char *path)
{
    return strstr(path, "://") && access(path, F_OK) != 0;
}

navpack_status file_path_resolve(file_path *out, const char *path, navpack_error *error)
{
    return realpath(*path ? path : ".", out->text) ? NAVPACK_OK
                                                   : FAIL_SYSTEM(error, "resolve", path);
}
