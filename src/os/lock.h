/* A file lock between processes, which may be on different machines. It combines three mechanisms:
 *
 * - flock on the lock file, which earlier releases also take. On GPFS, flock only excludes
 *   processes on the same machine.
 * - An fcntl lock, which works across a GPFS cluster. It is taken on a second file, because some
 *   file systems implement flock with fcntl locks, and the two would then conflict.
 * - A claim file (see os/claim.h). This is the only mechanism on a machine that mounts the file
 *   system without locks. All other machines create claims too, so that such a machine sees them.
 *
 * The kernel releases the first two when their holder dies. */
#ifndef OS_LOCK_H
#define OS_LOCK_H

#include "os/access.h"
#include "os/claim.h"

/* A zeroed file_lock is valid, and is not held. */
typedef struct file_lock {
    bool held;
    int flock_fd;
    int fcntl_fd;
    claim claim;
} file_lock;

/* Tries to take the lock without waiting. Returns NAVPACK_ERROR_CONFLICT if another holder has it.
 * Creates the lock's files as needed, with the given `access`. All their paths start with `path`.
 *
 * An exclusive holder may delete the files or their folder when it releases the lock. A caller that
 * races with this gets NAVPACK_TIMEOUT, and should try again. */
MUST_USE navpack_status file_lock_try(file_lock *lock, const char *path, bool exclusive,
                                      file_access access, navpack_error *error);

/* Releases the lock, if it is held. If `path` is not NULL, also deletes the lock's files. Only an
 * exclusive holder may pass a path. */
void file_lock_release(file_lock *lock, const char *path);

#endif
