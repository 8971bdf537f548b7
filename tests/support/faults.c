/* Preloaded into the command, this spoils one call that changes the disk. See faults.py.
 *
 *   FAULT_LOG      a file that gets a line for each such call
 *   FAULT_CALL     the name of the call to spoil
 *   FAULT_AT       which of them, from 1; 0 is every one
 *   FAULT_ERRNO    it fails with this, or
 *   FAULT_SIGNAL   this is raised before it
 *   FAULT_FLOCK    besides, every flock fails with this; if it is -1, every flock is granted
 *   FAULT_FCNTL    and every fcntl lock fails with this */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int faulty_open(const char *path, int flags, ...) __asm__("open64");
ssize_t faulty_write(int fd, const void *bytes, size_t size) __asm__("write");
int faulty_close(int fd) __asm__("close");
int faulty_fsync(int fd) __asm__("fsync");
int faulty_rename(const char *from, const char *to) __asm__("rename");
int faulty_link(const char *from, const char *to) __asm__("link");
int faulty_mkdir(const char *path, mode_t mode) __asm__("mkdir");
int faulty_unlink(const char *path) __asm__("unlink");
int faulty_flock(int fd, int operation) __asm__("flock");
int faulty_fcntl(int fd, int command, ...) __asm__("fcntl64");

static atomic_int seen;

static int setting(const char *name)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static void note(const char *call, const char *path, bool spoiled)
{
    char line[2 * PATH_MAX];
    const char *name = getenv("FAULT_LOG");
    const int fd = name ? openat(AT_FDCWD, name, O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
    const int size = snprintf(line, sizeof line, "%d %s %s\n", spoiled, call, path);
    if (fd >= 0) {
        syscall(SYS_write, fd, line, size);
        syscall(SYS_close, fd);
    }
}

static bool fails(const char *call, const char *path)
{
    const char *wanted = getenv("FAULT_CALL");
    const int at = setting("FAULT_AT"), number = setting("FAULT_SIGNAL");
    const bool spoiled = wanted && strcmp(wanted, call) == 0 && (++seen == at || at == 0);
    note(call, path, spoiled);
    /* The pool's threads block every signal that can be blocked. */
    if (spoiled && (number == SIGKILL || number == SIGSTOP))
        raise(number);
    else if (spoiled && number)
        kill(getpid(), number);
    else if (spoiled)
        errno = setting("FAULT_ERRNO");
    return spoiled && !number;
}

static bool fails_on(const char *call, int fd)
{
    char name[64], path[PATH_MAX] = "";
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    return readlink(name, path, sizeof path - 1) > 0 && path[0] == '/' && fails(call, path);
}

int faulty_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return flags & O_CREAT && fails("create", path) ? -1 : openat(AT_FDCWD, path, flags, mode);
}

ssize_t faulty_write(int fd, const void *bytes, size_t size)
{
    return fd > STDERR_FILENO && fails_on("write", fd) ? -1 : syscall(SYS_write, fd, bytes, size);
}

/* Network storage reports a failed write here, and the descriptor is gone all the same. */
int faulty_close(int fd)
{
    const bool failed = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY && fails_on("close", fd);
    const int result = (int)syscall(SYS_close, fd);
    return failed ? -1 : result;
}

/* No test cuts the power, so none needs to wait for the disk. */
int faulty_fsync(int fd)
{
    return fails_on("fsync", fd) ? -1 : 0;
}

int faulty_rename(const char *from, const char *to)
{
    return fails("rename", to) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int faulty_link(const char *from, const char *to)
{
    return fails("link", to) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int faulty_mkdir(const char *path, mode_t mode)
{
    return fails("mkdir", path) ? -1 : mkdirat(AT_FDCWD, path, mode);
}

int faulty_unlink(const char *path)
{
    return fails("unlink", path) ? -1 : unlinkat(AT_FDCWD, path, 0);
}

int faulty_flock(int fd, int operation)
{
    const int number = setting("FAULT_FLOCK");
    if (number < 0)
        return 0;
    if (number)
        errno = number;
    return number ? -1 : (int)syscall(SYS_flock, fd, operation);
}

int faulty_fcntl(int fd, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    const int number = command == F_OFD_SETLK ? setting("FAULT_FCNTL") : 0;
    if (number)
        errno = number;
    return number ? -1 : (int)syscall(SYS_fcntl, fd, command, argument);
}
