#include "os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

/* NAVPACK_TIMEOUT if the file that was locked is no longer the one at `path`. */
static navpack_status lock_open_file(int fd, const char *path, bool exclusive, navpack_error *error)
{
    file_info held, named;
    if (flock(fd, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0)
        return errno == EWOULDBLOCK
                   ? FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: another process holds it", path)
                   : FAIL_SYSTEM(error, "lock", path);
    const bool same = file_examine_open(fd, &held) &&
                      file_examine(path, &named, NULL) == NAVPACK_OK && held.inode == named.inode;
    return same ? NAVPACK_OK : NAVPACK_TIMEOUT;
}

navpack_status file_lock_try(file_lock *lock, const char *path, bool exclusive,
                             navpack_error *error)
{
    *lock = (file_lock){.fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
    if (lock->fd < 0)
        return errno == ENOENT ? NAVPACK_TIMEOUT : FAIL_SYSTEM(error, "create", path);
    const navpack_status status = lock_open_file(lock->fd, path, exclusive, error);
    lock->held = status == NAVPACK_OK;
    if (!lock->held)
        file_close(&lock->fd);
    return status;
}

void file_lock_release(file_lock *lock)
{
    if (!lock->held)
        return;
    /* A forked child of the caller may share the descriptor, so closing it is not enough. */
    flock(lock->fd, LOCK_UN);
    file_close(&lock->fd);
    lock->held = false;
}
