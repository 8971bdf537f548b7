/* How much of the machine this process may use. */
#ifndef OS_RESOURCES_H
#define OS_RESOURCES_H

#include "base/common.h"

/* By its affinity and its container's quota. At least 1. */
int cpu_count(void);

#endif
