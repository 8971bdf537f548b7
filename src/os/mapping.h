/* Read-only memory mappings of files.
 *
 * If a mapped file is cut short, or its disk fails, reading the lost pages raises SIGBUS. This
 * module handles that signal for reads between mapping_enter and mapping_leave: the mapping turns
 * into zeros, and mapping_leave reports the loss. Any other SIGBUS goes to the handler that the
 * program had before. */
#ifndef OS_MAPPING_H
#define OS_MAPPING_H

#include <stdatomic.h>

#include "base/common.h"

typedef struct mapping {
    const uint8_t *bytes; /* NULL if nothing is mapped */
    size_t size;
    atomic_bool lost;
} mapping;

/* Whether the files under `path` are on a local file system, and the process has no limit on its
 * address space. Mapping is slow on network file systems. */
bool mapping_suits(const char *path);

/* The number of readable bytes that follow a mapping of this size, to the end of its last page. */
size_t mapping_slack(size_t size);

/* Maps the first `size` bytes of a file, which may then be closed. With `populate`, it also reads
 * them into the page cache. Returns false on failure, and once the process holds as many mappings
 * as it should. */
MUST_USE bool mapping_open(mapping *out, int fd, size_t size, bool populate);

/* Accepts a zeroed mapping. */
void mapping_close(mapping *mapped);

/* A thread must enter a mapping before it reads from it, and can be in only one at a time.
 * mapping_leave returns false if the file was lost, in which case the bytes read may be wrong. */
void mapping_enter(mapping *mapped);
MUST_USE bool mapping_leave(mapping *mapped);

#endif
