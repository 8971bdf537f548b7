#include "os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

/* The kernel's own "not supported", which some network file systems let out. */
enum { KERNEL_ENOTSUPP = 524 };

static bool means_no_locks(int number)
{
    return number == ENOSYS || number == ENOLCK || number == EOPNOTSUPP || number == EINVAL ||
           number == KERNEL_ENOTSUPP;
}

/* Succeeds where the kernel has no lock to give. NAVPACK_TIMEOUT if the file that was locked is no
 * longer the one at `path`. */
static navpack_status ask_kernel(file_lock *lock, const char *path, navpack_error *error)
{
    file_info held, named;
    if (flock(lock->fd, (lock->claim.exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK)
            return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: another process holds it", path);
        return means_no_locks(errno) ? NAVPACK_OK : FAIL_SYSTEM(error, "lock", path);
    }
    if (!file_examine_open(lock->fd, &held) || file_examine(path, &named, NULL) != NAVPACK_OK ||
        held.inode != named.inode)
        return NAVPACK_TIMEOUT;
    lock->claim.locked_inode = held.inode;
    return NAVPACK_OK;
}

static void leave_kernel(file_lock *lock)
{
    /* A forked child of the caller may share the descriptor, so closing it is not enough. */
    flock(lock->fd, LOCK_UN);
    file_close(&lock->fd);
}

navpack_status file_lock_try(file_lock *lock, const char *path, bool exclusive,
                             navpack_error *error)
{
    *lock = (file_lock){.fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666),
                        .claim.exclusive = exclusive};
    if (lock->fd < 0)
        return errno == ENOENT ? NAVPACK_TIMEOUT : FAIL_SYSTEM(error, "create", path);
    navpack_status status = ask_kernel(lock, path, error);
    if (status == NAVPACK_OK)
        status = claim_stake(&lock->claim, path, error);
    lock->held = status == NAVPACK_OK;
    if (!lock->held)
        leave_kernel(lock);
    return status == NAVPACK_ERROR_NOT_FOUND ? NAVPACK_TIMEOUT : status;
}

void file_lock_release(file_lock *lock, const char *path)
{
    if (!lock->held)
        return;
    /* The claim goes first: without the file, the kernel could not show it to be dead. */
    claim_withdraw(&lock->claim);
    if (path)
        file_remove(path, NULL);
    leave_kernel(lock);
    lock->held = false;
}
