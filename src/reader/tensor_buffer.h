/* The memory of one tensor. A pool keeps large buffers for reuse once they are released, because
 * getting fresh pages from the system costs more than filling them. */
#ifndef READER_TENSOR_BUFFER_H
#define READER_TENSOR_BUFFER_H

#include <navpack/reader.h>

#include "base/common.h"

/* A pool lives until it is closed and all of its buffers are released. It is thread-safe. */
typedef struct tensor_pool tensor_pool;

typedef struct tensor_buffer {
    void *data; /* not cleared */
    size_t capacity;
    tensor_pool *owner;          /* NULL for a small buffer, or one from the caller's allocator */
    navpack_allocator allocator; /* zeroed unless the buffer came from it */
    struct tensor_buffer *next;
} tensor_buffer;

/* The pool keeps at most `max_idle` released buffers. Returns NULL if memory runs out. */
tensor_pool *tensor_pool_new(size_t max_idle);

/* Accepts NULL. Does nothing in a forked child. */
void tensor_pool_close(tensor_pool *buffers);

/* The buffer is aligned to at least 64 bytes. Returns NULL if memory runs out. */
tensor_buffer *tensor_buffer_take(tensor_pool *buffers, size_t size);

/* A buffer from the caller's allocator, which gets the memory back on release. Returns NULL if the
 * allocator fails. */
tensor_buffer *tensor_buffer_from_allocator(const navpack_allocator *allocator, size_t size);

/* This may be called at any time, from any thread or forked child. Accepts NULL. */
void tensor_buffer_release(tensor_buffer *memory);

#endif
