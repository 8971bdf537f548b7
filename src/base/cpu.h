/* Which instructions the processor has, for choosing among kernels. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include "base/common.h"

typedef enum cpu_level {
    CPU_PORTABLE,
    CPU_AVX2, /* with F16C */
} cpu_level;

/* The highest level that both this build and this processor have. */
cpu_level cpu_best_level(void);

#endif
