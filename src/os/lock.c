#include "os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#define FCNTL_SUFFIX ".fcntl"

/* The kernel's internal ENOTSUPP, which some network file systems return to user space. */
enum { KERNEL_ENOTSUPP = 524 };

static bool locks_are_unsupported(int number)
{
    return number == ENOSYS || number == ENOLCK || number == EOPNOTSUPP || number == EINVAL ||
           number == KERNEL_ENOTSUPP;
}

typedef enum lock_action { LOCK_SHARED, LOCK_EXCLUSIVE, LOCK_RELEASE } lock_action;

/* Takes or releases a lock without blocking. Returns 0 on success, and otherwise sets errno. */
typedef int lock_call(int fd, lock_action action);

static int call_flock(int fd, lock_action action)
{
    static const int operations[] = {
        [LOCK_SHARED] = LOCK_SH, [LOCK_EXCLUSIVE] = LOCK_EX, [LOCK_RELEASE] = LOCK_UN};
    return flock(fd, operations[action] | LOCK_NB);
}

/* Uses an open file description (OFD) lock. A traditional fcntl lock belongs to the process, so it
 * would not exclude a second build in the same process. */
static int call_fcntl(int fd, lock_action action)
{
    static const short types[] = {
        [LOCK_SHARED] = F_RDLCK, [LOCK_EXCLUSIVE] = F_WRLCK, [LOCK_RELEASE] = F_UNLCK};
    return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = types[action], .l_whence = SEEK_SET});
}

/* Returns NAVPACK_TIMEOUT if the lock's folder has been deleted. */
static navpack_status open_lock_file(int *fd, const char *path, file_access access,
                                     navpack_error *error)
{
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*fd < 0)
        return errno == ENOENT ? NAVPACK_TIMEOUT : FAIL_SYSTEM(error, "create", path);
    access_grant(path, access);
    return NAVPACK_OK;
}

/* Locks `fd` with `call`, and sets `*inode` to the inode of the locked file. If the file system
 * does not support this kind of lock, succeeds with `*inode` set to 0. Returns NAVPACK_TIMEOUT if
 * the locked file is no longer the one at `path`. */
static navpack_status take_kernel_lock(lock_call *call, int fd, lock_action action,
                                       const char *path, uint64_t *inode, navpack_error *error)
{
    file_info held, named;
    *inode = 0;
    if (call(fd, action) != 0) {
        /* fcntl may report a conflict with either of these codes. */
        if (errno == EWOULDBLOCK || errno == EACCES)
            return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: another process holds it", path);
        return locks_are_unsupported(errno) ? NAVPACK_OK : FAIL_SYSTEM(error, "lock", path);
    }
    if (!file_examine_open(fd, &held) || file_examine(path, &named, NULL) != NAVPACK_OK ||
        held.inode != named.inode)
        return NAVPACK_TIMEOUT;
    *inode = held.inode;
    return NAVPACK_OK;
}

static navpack_status take_kernel_locks(file_lock *lock, const char *path, file_access access,
                                        navpack_error *error)
{
    const lock_action action = lock->claim.exclusive ? LOCK_EXCLUSIVE : LOCK_SHARED;
    file_path fcntl_path;
    uint64_t flocked_inode;
    TRY(open_lock_file(&lock->flock_fd, path, access, error));
    TRY(take_kernel_lock(call_flock, lock->flock_fd, action, path, &flocked_inode, error));
    if (flocked_inode == 0)
        return NAVPACK_OK;
    TRY(file_path_format(&fcntl_path, error, "%s" FCNTL_SUFFIX, path));
    TRY(open_lock_file(&lock->fcntl_fd, fcntl_path.text, access, error));
    /* The claim records the inode of this lock, because obtaining the fcntl lock is the only way to
     * prove that a holder on another machine has died. */
    return take_kernel_lock(call_fcntl, lock->fcntl_fd, action, fcntl_path.text,
                            &lock->claim.locked_inode, error);
}

static void release_kernel_locks(file_lock *lock)
{
    /* Unlock explicitly. Closing is not enough if a forked child has inherited the descriptors. */
    if (lock->fcntl_fd >= 0)
        call_fcntl(lock->fcntl_fd, LOCK_RELEASE);
    if (lock->flock_fd >= 0)
        call_flock(lock->flock_fd, LOCK_RELEASE);
    file_close(&lock->fcntl_fd);
    file_close(&lock->flock_fd);
}

navpack_status file_lock_try(file_lock *lock, const char *path, bool exclusive, file_access access,
                             navpack_error *error)
{
    *lock = (file_lock){.flock_fd = -1, .fcntl_fd = -1, .claim.exclusive = exclusive};
    navpack_status status = take_kernel_locks(lock, path, access, error);
    if (status == NAVPACK_OK)
        status = claim_acquire(&lock->claim, path, error);
    lock->held = status == NAVPACK_OK;
    if (!lock->held)
        release_kernel_locks(lock);
    return status == NAVPACK_ERROR_NOT_FOUND ? NAVPACK_TIMEOUT : status;
}

void file_lock_release(file_lock *lock, const char *path)
{
    file_path fcntl_path;
    if (!lock->held)
        return;
    /* Delete the claim first. If this process died after deleting only the lock files, no other
     * process could use the fcntl lock to prove that the claim is stale. */
    claim_release(&lock->claim);
    if (path && file_path_format(&fcntl_path, NULL, "%s" FCNTL_SUFFIX, path) == NAVPACK_OK) {
        file_remove(fcntl_path.text, NULL);
        file_remove(path, NULL);
    }
    release_kernel_locks(lock);
    lock->held = false;
}
