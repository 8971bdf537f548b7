/* A lock between processes, on a file. The kernel frees it if its holder dies. */
#ifndef OS_LOCK_H
#define OS_LOCK_H

#include "os/file.h"

/* Zeroed, it is not held. */
typedef struct file_lock {
    bool held;
    int fd;
} file_lock;

/* Creates the file if need be, and never waits. NAVPACK_ERROR_CONFLICT if another holder is in the
 * way. An exclusive holder may delete the file, or its folder, before it leaves; whoever meets that
 * gets NAVPACK_TIMEOUT, and should try again. */
MUST_USE navpack_status file_lock_try(file_lock *lock, const char *path, bool exclusive,
                                      navpack_error *error);
void file_lock_release(file_lock *lock);

#endif
