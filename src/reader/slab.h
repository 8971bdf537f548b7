/* The memory of one tensor. Large slabs are kept for reuse once they are released, because fresh
 * pages cost more than filling them does. */
#ifndef READER_SLAB_H
#define READER_SLAB_H

#include "base/common.h"

/* Lives until it is closed and all its slabs are released. Threads may share it. */
typedef struct slab_pool slab_pool;

typedef struct slab {
    void *data; /* aligned to 64 bytes at least, and not cleared */
    size_t capacity;
    slab_pool *owner; /* NULL for a small slab */
    void *mapping;
    struct slab *next;
} slab;

/* Keeps at most `most_idle` released slabs. NULL if memory runs out. */
slab_pool *slab_pool_new(size_t most_idle);

/* Accepts NULL. Does nothing in a forked child. */
void slab_pool_close(slab_pool *slabs);

/* NULL if memory runs out. */
slab *slab_take(slab_pool *slabs, size_t size);

/* From any thread or forked child, at any time. Accepts NULL. */
void slab_release(slab *memory);

#endif
