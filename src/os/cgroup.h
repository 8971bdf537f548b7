/* The limits that Linux's control groups, of either version, put on this process. Each is the least
 * among its group and that group's parents, or UINT64_MAX if there is none.
 *
 * `root` is put before every path. It is "" for the running system. */
#ifndef OS_CGROUP_H
#define OS_CGROUP_H

#include "base/common.h"

/* The quota, rounded up to whole CPUs. */
uint64_t cgroup_cpus(const char *root);

/* In bytes. */
uint64_t cgroup_memory(const char *root);

#endif
