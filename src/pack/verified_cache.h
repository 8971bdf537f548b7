/* Remembers which files have passed their checksum, by inode, size and times, so that only a file
 * that changes is checked again. Its size is fixed, and threads may share it. */
#ifndef PACK_VERIFIED_CACHE_H
#define PACK_VERIFIED_CACHE_H

#include "base/checksum.h"

typedef struct verified_cache verified_cache;

/* With room for about this many files. NULL if memory runs out. Released with free(). */
verified_cache *verified_cache_new(uint64_t files);

/* A number for the present state of an open file whose checksum should be `name`, or 0 if it has
 * none that can be relied on. */
uint64_t verified_cache_fingerprint(int fd, digest name);

/* False for a fingerprint of 0. */
bool verified_cache_has(verified_cache *verified, uint64_t fingerprint);
void verified_cache_add(verified_cache *verified, uint64_t fingerprint);

#endif
