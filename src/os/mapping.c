#include "os/mapping.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/resources.h"

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#else
#include <sys/mount.h>
#define MAP_POPULATE 0
#endif

/* A quarter of Linux's default limit for a process, which leaves the rest to the program. */
enum { MAX_MAPPINGS = 16384 };

static atomic_int open_mappings;
static _Thread_local mapping *volatile entered;

static atomic_flag installing = ATOMIC_FLAG_INIT;
static struct sigaction previous_action;

static bool is_local(const struct statfs *about)
{
#ifdef __linux__
    enum { ZFS_MAGIC = 0x2fc12fc1 };
    switch ((uint32_t)about->f_type) {
    case BTRFS_SUPER_MAGIC:
    case EXT4_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
    case SQUASHFS_MAGIC:
    case TMPFS_MAGIC:
    case XFS_SUPER_MAGIC:
    case ZFS_MAGIC: return true;
    default: return false;
    }
#else
    return about->f_flags & MNT_LOCAL;
#endif
}

bool mapping_suits(const char *path)
{
    struct statfs about;
    return address_space_limit() == UINT64_MAX && statfs(path, &about) == 0 && is_local(&about);
}

size_t mapping_slack(size_t size)
{
    return -size % (size_t)sysconf(_SC_PAGESIZE);
}

/* Replaces the mapping with zeros, so that the read that failed can go on. `lost` is set first,
 * because other threads may read those zeros too. */
static bool replace_with_zeros(mapping *mapped)
{
    mapped->lost = true;
    return mmap((void *)mapped->bytes, mapped->size, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void handle_bus_error(int number, siginfo_t *info, void *context)
{
    const int saved_errno = errno;
    mapping *mapped = entered;
    (void)context;
    const bool is_ours =
        mapped && (uintptr_t)info->si_addr - (uintptr_t)mapped->bytes < mapped->size;
    if (!is_ours || !replace_with_zeros(mapped)) {
        /* The earlier handler takes over. If it hands the signal back, the default action follows.
         * A fault repeats when this handler returns, but a signal that was sent must be raised. */
        sigaction(number, &previous_action, NULL);
        previous_action = (struct sigaction){.sa_handler = SIG_DFL};
        if (info->si_code <= 0)
            raise(number);
    }
    errno = saved_errno;
}

/* Libraries such as Python's faulthandler and PyTorch's workers install their own handler at any
 * time, so this runs for every new mapping. */
static void install_handler(void)
{
    if (atomic_flag_test_and_set(&installing))
        return;
    struct sigaction own = {.sa_sigaction = handle_bus_error, .sa_flags = SA_SIGINFO}, current;
    sigemptyset(&own.sa_mask);
    if (sigaction(SIGBUS, &own, &current) == 0 && current.sa_sigaction != handle_bus_error)
        previous_action = current;
    atomic_flag_clear(&installing);
}

bool mapping_open(mapping *out, int fd, size_t size, bool populate)
{
    void *bytes =
        ++open_mappings <= MAX_MAPPINGS
            ? mmap(NULL, size, PROT_READ, MAP_SHARED | (populate ? MAP_POPULATE : 0), fd, 0)
            : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        open_mappings--;
        return false;
    }
    install_handler();
    *out = (mapping){.bytes = bytes, .size = size};
    return true;
}

void mapping_close(mapping *mapped)
{
    if (!mapped->bytes)
        return;
    munmap((void *)mapped->bytes, mapped->size);
    mapped->bytes = NULL;
    open_mappings--;
}

/* The fences keep the compiler from moving reads of the mapping out of the guarded section. */
void mapping_enter(mapping *mapped)
{
    entered = mapped;
    atomic_signal_fence(memory_order_seq_cst);
}

bool mapping_leave(mapping *mapped)
{
    atomic_signal_fence(memory_order_seq_cst);
    entered = NULL;
    return !mapped->lost;
}
