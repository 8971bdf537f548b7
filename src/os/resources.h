/* The CPUs, memory and file descriptors that this process may use. */
#ifndef OS_RESOURCES_H
#define OS_RESOURCES_H

#include "base/common.h"

/* Returns the number of usable CPUs, given the process's affinity mask and its cgroup quotas. The
 * result is from 1 to LIMIT_THREADS. */
int cpu_count(void);

/* Returns the usable memory in bytes: the physical memory, or the cgroup limit if that is lower. */
uint64_t memory_limit(void);

/* Returns the limit that `ulimit -v` sets, in bytes, or UINT64_MAX if there is none. */
uint64_t address_space_limit(void);

/* Returns how many files the process may have open at once, or 0 if that is unknown. */
size_t open_file_limit(void);

#endif
