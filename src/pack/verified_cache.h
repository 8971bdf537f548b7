/* Remembers which files have passed their checksum, so that a file is verified again only if it
 * changes. A file is recognized by its inode, size and timestamps. The cache has a fixed size, and
 * threads may share it. */
#ifndef PACK_VERIFIED_CACHE_H
#define PACK_VERIFIED_CACHE_H

#include "base/checksum.h"

typedef struct verified_cache verified_cache;

/* Creates a cache with room for about this many files. Returns NULL if memory runs out. Release the
 * cache with free(). */
verified_cache *verified_cache_new(uint64_t files);

/* Returns a hash of an open file's current state and of `name`, its expected checksum. Returns 0 if
 * the file cannot be examined, or changed so recently that another change might not show in its
 * timestamps. */
uint64_t verified_cache_fingerprint(int fd, digest name);

/* Returns false for a fingerprint of 0, in which case `verified` may be NULL. */
bool verified_cache_has(verified_cache *verified, uint64_t fingerprint);
void verified_cache_add(verified_cache *verified, uint64_t fingerprint);

#endif
