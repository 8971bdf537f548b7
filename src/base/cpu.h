/* What the processor and the scheduler offer. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include "base/common.h"

typedef enum cpu_level {
    CPU_PORTABLE,
    CPU_AVX2, /* with F16C */
} cpu_level;

/* The highest level that both this build and this processor have. */
cpu_level cpu_best_level(void);

/* The CPUs that this process may use, by its affinity and its container's quota. */
int cpu_count(void);

/* Seconds on a clock that only goes forward. */
double monotonic_seconds(void);

#endif
