/* How much of the machine this process may use. */
#ifndef OS_RESOURCES_H
#define OS_RESOURCES_H

#include "base/common.h"

/* By its affinity and the quotas of its cgroup and that group's parents. At least 1. */
int cpu_count(void);

/* In bytes: the least of physical memory and the limits of the same groups. */
uint64_t memory_limit(void);

/* How many files it may have open. */
size_t open_file_limit(void);

#endif
