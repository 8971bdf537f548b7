/* Reads the limits that Linux control groups (cgroup v1 or v2) put on this process. Each function
 * returns the lowest limit of the process's group and its ancestors, or UINT64_MAX if there is
 * none.
 *
 * `root` is prefixed to every path, so that tests can supply their own files. Pass "" otherwise. */
#ifndef OS_CGROUP_H
#define OS_CGROUP_H

#include "base/common.h"

/* Returns the CPU quota, rounded up to whole CPUs. */
uint64_t cgroup_cpus(const char *root);

/* Returns the memory limit in bytes. */
uint64_t cgroup_memory(const char *root);

#endif
