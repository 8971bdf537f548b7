/* The memory of one tensor. Large buffers are kept for reuse once they are released, because fresh
 * pages cost more than filling them does. */
#ifndef READER_TENSOR_BUFFER_H
#define READER_TENSOR_BUFFER_H

#include <navpack/reader.h>

#include "base/common.h"

/* Lives until it is closed and all its buffers are released. Threads may share it. */
typedef struct tensor_pool tensor_pool;

typedef struct tensor_buffer {
    void *data; /* not cleared */
    size_t capacity;
    tensor_pool *owner;       /* NULL for a small buffer, or a borrowed one */
    navpack_allocator lender; /* zeroed unless it is borrowed */
    struct tensor_buffer *next;
} tensor_buffer;

/* Keeps at most `most_idle` released buffers. NULL if memory runs out. */
tensor_pool *tensor_pool_new(size_t most_idle);

/* Accepts NULL. Does nothing in a forked child. */
void tensor_pool_close(tensor_pool *buffers);

/* Aligned to 64 bytes at least. NULL if memory runs out. */
tensor_buffer *tensor_buffer_take(tensor_pool *buffers, size_t size);

/* The caller's memory, which goes back to it on release. NULL if it has none. */
tensor_buffer *tensor_buffer_borrow(const navpack_allocator *lender, size_t size);

/* From any thread or forked child, at any time. Accepts NULL. */
void tensor_buffer_release(tensor_buffer *memory);

#endif
