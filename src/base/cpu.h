/* Detects the processor's instruction set at run time, so that callers can choose a kernel. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include "base/common.h"

typedef enum cpu_level {
    CPU_PORTABLE,
    CPU_AVX2, /* AVX2 and F16C */
} cpu_level;

/* Returns the highest level that both this build and this processor support. */
cpu_level cpu_best_level(void);

#endif
