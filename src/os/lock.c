#include "os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#define FCNTL_SUFFIX ".fcntl"

/* The kernel's own "not supported", which some network file systems let out. */
enum { KERNEL_ENOTSUPP = 524 };

static bool means_no_locks(int number)
{
    return number == ENOSYS || number == ENOLCK || number == EOPNOTSUPP || number == EINVAL ||
           number == KERNEL_ENOTSUPP;
}

typedef enum lock_action { LOCK_SHARED, LOCK_EXCLUSIVE, LOCK_RELEASE } lock_action;

/* Does not wait. Returns 0, or sets errno. */
typedef int lock_call(int fd, lock_action action);

static int call_flock(int fd, lock_action action)
{
    static const int operations[] = {
        [LOCK_SHARED] = LOCK_SH, [LOCK_EXCLUSIVE] = LOCK_EX, [LOCK_RELEASE] = LOCK_UN};
    return flock(fd, operations[action] | LOCK_NB);
}

/* An OFD lock belongs to the open file. A plain fcntl lock belongs to the process, so it would not
 * keep out a second build in the same process. */
static int call_fcntl(int fd, lock_action action)
{
    static const short types[] = {
        [LOCK_SHARED] = F_RDLCK, [LOCK_EXCLUSIVE] = F_WRLCK, [LOCK_RELEASE] = F_UNLCK};
    return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = types[action], .l_whence = SEEK_SET});
}

static navpack_status open_lock_file(int *fd, const char *path, file_access access,
                                     navpack_error *error)
{
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*fd < 0)
        return errno == ENOENT ? NAVPACK_TIMEOUT : FAIL_SYSTEM(error, "create", path);
    access_grant(path, access);
    return NAVPACK_OK;
}

/* Sets `*inode` to the locked file's, or to 0 where the file system has no such lock to give.
 * NAVPACK_TIMEOUT if the file that was locked is no longer the one at `path`. */
static navpack_status ask_kernel(lock_call *call, int fd, lock_action action, const char *path,
                                 uint64_t *inode, navpack_error *error)
{
    file_info held, named;
    *inode = 0;
    if (call(fd, action) != 0) {
        /* fcntl may report a conflict in either way. */
        if (errno == EWOULDBLOCK || errno == EACCES)
            return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: another process holds it", path);
        return means_no_locks(errno) ? NAVPACK_OK : FAIL_SYSTEM(error, "lock", path);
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
    file_path second;
    uint64_t flocked_inode;
    TRY(open_lock_file(&lock->flock_fd, path, access, error));
    TRY(ask_kernel(call_flock, lock->flock_fd, action, path, &flocked_inode, error));
    if (flocked_inode == 0)
        return NAVPACK_OK;
    TRY(file_path_format(&second, error, "%s" FCNTL_SUFFIX, path));
    TRY(open_lock_file(&lock->fcntl_fd, second.text, access, error));
    /* Only this lock shows that a holder on another machine has died, so the claim records it. */
    return ask_kernel(call_fcntl, lock->fcntl_fd, action, second.text, &lock->claim.locked_inode,
                      error);
}

static void release_kernel_locks(file_lock *lock)
{
    /* A forked child of the caller may share the descriptors, so closing them is not enough. */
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
        status = claim_stake(&lock->claim, path, error);
    lock->held = status == NAVPACK_OK;
    if (!lock->held)
        release_kernel_locks(lock);
    return status == NAVPACK_ERROR_NOT_FOUND ? NAVPACK_TIMEOUT : status;
}

void file_lock_release(file_lock *lock, const char *path)
{
    file_path second;
    if (!lock->held)
        return;
    /* The claim goes first: without the files, the kernel could not show it to be dead. */
    claim_withdraw(&lock->claim);
    if (path && file_path_format(&second, NULL, "%s" FCNTL_SUFFIX, path) == NAVPACK_OK) {
        file_remove(second.text, NULL);
        file_remove(path, NULL);
    }
    release_kernel_locks(lock);
    lock->held = false;
}
