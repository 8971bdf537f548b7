#include "base/cpu.h"

#include <stdatomic.h>

#if HAVE_AVX2
#include <cpuid.h>
#endif

static cpu_level detect_level(void)
{
#if HAVE_AVX2
    unsigned eax, ebx, ecx, edx;
    if (__builtin_cpu_supports("avx2") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
        (ecx & bit_F16C))
        return CPU_AVX2;
#endif
    return CPU_PORTABLE;
}

cpu_level cpu_best_level(void)
{
    /* No lock is needed, because threads that race here all store the same value. */
    static atomic_int level = -1;
    if (level < 0)
        level = (int)detect_level();
    return (cpu_level)level;
}
