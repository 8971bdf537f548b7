/* A lock between processes, on a file. It is the kernel's lock, which dies with its holder, and a
 * claim beside the file. A machine that mounts the file system without locks has only the claim;
 * the others make one too, so that it can see them. */
#ifndef OS_LOCK_H
#define OS_LOCK_H

#include "os/claim.h"

/* Zeroed, it is not held. */
typedef struct file_lock {
    bool held;
    int fd;
    claim claim;
} file_lock;

/* Creates the file if need be, and does not wait for another holder: that is
 * NAVPACK_ERROR_CONFLICT. An exclusive holder may delete the file, or its folder, as it leaves;
 * whoever meets that gets NAVPACK_TIMEOUT, and should try again. */
MUST_USE navpack_status file_lock_try(file_lock *lock, const char *path, bool exclusive,
                                      navpack_error *error);

/* Deletes the lock's file too if `path` is not NULL, which only an exclusive holder may ask. */
void file_lock_release(file_lock *lock, const char *path);

#endif
