/* Preloaded into Python, this holds up the reads of every thread but the first until told to stop,
 * so that a test can act while navpack is certain to be waiting. */
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

void stall_end(void);
int stall_reached(void);
ssize_t stalled_read(int fd, void *out, size_t size, off_t offset) __asm__("pread64");

static atomic_int ended, reached;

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
