#include "base/cpu.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/limits.h"

#if HAVE_AVX2
#include <cpuid.h>
#endif

static cpu_level best_level = CPU_PORTABLE;

static void detect_level(void)
{
#if HAVE_AVX2
    unsigned eax, ebx, ecx, edx;
    if (__builtin_cpu_supports("avx2") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
        (ecx & bit_F16C))
        best_level = CPU_AVX2;
#endif
}

cpu_level cpu_best_level(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, detect_level);
    return best_level;
}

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

double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
