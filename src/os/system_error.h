/* Turns a failed system call's errno into a navpack_error. */
#ifndef OS_SYSTEM_ERROR_H
#define OS_SYSTEM_ERROR_H

#include <errno.h>

#include "base/error.h"

/* Sets the message "PATH: cannot ACTION: REASON" from errno, and evaluates to the status code.
 * `path` may be NULL. */
#define FAIL_SYSTEM(error, action, path)                                                           \
    (errno == ENOMEM ? (system_error_report(error, action, path), NAVPACK_ERROR_MEMORY)            \
     : system_error_report(error, action, path) ? NAVPACK_ERROR_NOT_FOUND                          \
                                                : NAVPACK_ERROR_IO)

/* Implements FAIL_SYSTEM. Returns whether errno says that the file does not exist. */
bool system_error_report(navpack_error *error, const char *action, const char *path);

#endif
