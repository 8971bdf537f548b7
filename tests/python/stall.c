/* Preloaded into Python, this holds up the reads of every thread but the first until told to stop,
 * so that a test can act while navpack is certain to be waiting. It can also make deleting as slow
 * as on network storage. */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

void stall_end(void);
int stall_reached(void);
void stall_deleting(void);
int stalled_unlink(const char *path) __asm__("unlink");
ssize_t stalled_read(int fd, void *out, size_t size, off_t offset) __asm__("pread64");

static atomic_int ended, reached, deleting;

void stall_end(void)
{
    ended = 1;
}

int stall_reached(void)
{
    return reached;
}

ssize_t stalled_read(int fd, void *out, size_t size, off_t offset)
{
    while (!ended && syscall(SYS_gettid) != getpid()) {
        reached = 1;
        usleep(1000);
    }
    return syscall(SYS_pread64, fd, out, size, offset);
}

/* In place of the reads. */
void stall_deleting(void)
{
    ended = deleting = 1;
}

int stalled_unlink(const char *path)
{
    if (deleting) {
        reached = 1;
        usleep(200000);
    }
    return unlinkat(AT_FDCWD, path, 0);
}
