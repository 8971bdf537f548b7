#include "os/resources.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/limits.h"

/* The cgroup's quota in whole CPUs, or 0 if it has none. The file holds "QUOTA PERIOD". */
static long quota_cpus(void)
{
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return 0;
    const bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    char *rest;
    const long quota = strtol(line, &rest, 10);
    const long period = strtol(rest, NULL, 10);
    return read && quota > 0 && period > 0 ? DIVIDE_UP(quota, period) : 0;
}

int cpu_count(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    const long quota = quota_cpus();
    if (quota > 0)
        count = MIN(count, quota);
    return (int)CLAMP(count, 1, LIMIT_THREADS);
}
