#include "os/resources.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/limits.h"
#include "os/cgroup.h"

static long allowed_cpus(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

int cpu_count(void)
{
    const long count = allowed_cpus();
    const uint64_t usable = (uint64_t)CLAMP(count, 1, LIMIT_THREADS), quota = cgroup_cpus("");
    return (int)MIN(usable, quota);
}

uint64_t memory_limit(void)
{
    const long pages = sysconf(_SC_PHYS_PAGES), page_bytes = sysconf(_SC_PAGESIZE);
    const uint64_t physical = pages > 0 ? (uint64_t)pages * (uint64_t)page_bytes : UINT64_MAX;
    const uint64_t allowed = cgroup_memory("");
    return MIN(physical, allowed);
}

uint64_t address_space_limit(void)
{
    struct rlimit limit;
    const bool limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? limit.rlim_cur : UINT64_MAX;
}

size_t open_file_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (size_t)limit.rlim_cur : 0;
}
