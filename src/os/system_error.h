/* Failed system calls as errors. */
#ifndef OS_SYSTEM_ERROR_H
#define OS_SYSTEM_ERROR_H

#include "base/error.h"

/* Reports errno: "PATH: cannot ACTION: REASON". */
#define FAIL_SYSTEM(error, action, path)                                                           \
    (system_error_report(error, action, path) ? NAVPACK_ERROR_NOT_FOUND : NAVPACK_ERROR_IO)

/* Returns whether errno says that the file does not exist. `path` may be NULL. */
bool system_error_report(navpack_error *error, const char *action, const char *path);

#endif
