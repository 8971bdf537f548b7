/* A lock between processes, on a file. It has three parts:
 *
 * - flock on the file, which earlier releases take too. On GPFS it holds only within one machine.
 * - An fcntl lock, which holds across a GPFS cluster. It is on a second file, because some file
 *   systems implement flock with the same locks, and the two would then conflict.
 * - A claim beside the file. A machine that mounts the file system without locks has only the
 *   claim; the others make one too, so that it can see them.
 *
 * The kernel releases the first two when their holder dies. */
#ifndef OS_LOCK_H
#define OS_LOCK_H

#include "os/access.h"
#include "os/claim.h"

/* Zeroed, it is not held. */
typedef struct file_lock {
    bool held;
    int flock_fd;
    int fcntl_fd;
    claim claim;
} file_lock;

/* Creates the files if need be, with `access`, and does not wait for another holder: that is
 * NAVPACK_ERROR_CONFLICT. The names of all of them start with `path`. An exclusive holder may
 * delete them, or their folder, as it leaves; whoever meets that gets NAVPACK_TIMEOUT, and should
 * try again. */
MUST_USE navpack_status file_lock_try(file_lock *lock, const char *path, bool exclusive,
                                      file_access access, navpack_error *error);

/* Deletes the lock's files too if `path` is not NULL, which only an exclusive holder may ask. */
void file_lock_release(file_lock *lock, const char *path);

#endif
