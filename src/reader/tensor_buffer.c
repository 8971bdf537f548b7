#include "reader/tensor_buffer.h"

#include <stdlib.h>

#include "os/pages.h"
#include "os/process.h"
#include "os/thread.h"

#define SMALLEST_POOLED (HUGE_PAGE / 2)

_Static_assert(sizeof(tensor_buffer) <= CACHE_LINE, "a small buffer's data follows it");

struct tensor_pool {
    mutex lock;
    int64_t process; /* in a forked child, the lock may be held by a thread that no longer exists */
    size_t users;    /* buffers in use, plus 1 until the pool is closed */
    size_t max_idle;
    tensor_buffer *idle; /* the last released first */
};

tensor_pool *tensor_pool_new(size_t max_idle)
{
    tensor_pool *buffers = malloc(sizeof *buffers);
    if (buffers) {
        *buffers = (tensor_pool){.process = process_id(), .users = 1, .max_idle = max_idle};
        mutex_init(&buffers->lock);
    }
    return buffers;
}

static tensor_buffer *allocate_small(size_t size)
{
    tensor_buffer *memory = aligned_alloc(CACHE_LINE, CACHE_LINE + ROUND_UP(size, CACHE_LINE));
    if (memory)
        *memory = (tensor_buffer){.data = (char *)memory + CACHE_LINE, .capacity = size};
    return memory;
}

static tensor_buffer *allocate_large(tensor_pool *owner, size_t size)
{
    const size_t capacity = ROUND_UP(size, HUGE_PAGE);
    tensor_buffer *memory = malloc(sizeof *memory);
    void *data = memory ? pages_alloc(capacity) : NULL;
    if (!data) {
        free(memory);
        return NULL;
    }
    *memory = (tensor_buffer){.data = data, .capacity = capacity, .owner = owner};
    return memory;
}

static void free_buffers(tensor_buffer *first)
{
    for (tensor_buffer *next; first; first = next) {
        next = first->next;
        if (first->allocator.release)
            first->allocator.release(first->allocator.context, first->data, first->capacity);
        if (first->owner)
            pages_release(first->data, first->capacity);
        free(first);
    }
}

/* Call this with the lock held; it releases the lock. It frees the idle buffers beyond the limit,
 * and frees the pool after its last user. */
static void unlock_and_drop_user(tensor_pool *buffers)
{
    tensor_buffer **link = &buffers->idle;
    for (size_t kept = 0; *link && kept < buffers->max_idle; kept++)
        link = &(*link)->next;
    tensor_buffer *surplus = *link;
    *link = NULL;
    const bool last = --buffers->users == 0;
    mutex_unlock(&buffers->lock);
    free_buffers(surplus);
    if (last) {
        mutex_destroy(&buffers->lock);
        free(buffers);
    }
}

void tensor_pool_close(tensor_pool *buffers)
{
    if (!buffers || buffers->process != process_id())
        return;
    mutex_lock(&buffers->lock);
    buffers->max_idle = 0;
    unlock_and_drop_user(buffers);
}

tensor_buffer *tensor_buffer_take(tensor_pool *buffers, size_t size)
{
    if (size > SIZE_MAX / 4)
        return NULL;
    if (size < SMALLEST_POOLED)
        return allocate_small(size);

    mutex_lock(&buffers->lock);
    tensor_buffer **link = &buffers->idle;
    while (*link && ((*link)->capacity < size || (*link)->capacity > 2 * size))
        link = &(*link)->next;
    tensor_buffer *memory = *link ? *link : allocate_large(buffers, size);
    if (memory) {
        *link = memory->next;
        memory->next = NULL;
        buffers->users++;
    }
    mutex_unlock(&buffers->lock);
    return memory;
}

tensor_buffer *tensor_buffer_from_allocator(const navpack_allocator *allocator, size_t size)
{
    /* Allocators differ in what they return for 0 bytes, so never ask for that. */
    const size_t capacity = MAX(size, 1);
    tensor_buffer *memory = size > SIZE_MAX / 4 ? NULL : malloc(sizeof *memory);
    void *data = memory ? allocator->allocate(allocator->context, capacity) : NULL;
    if (!data) {
        free(memory);
        return NULL;
    }
    *memory = (tensor_buffer){.data = data, .capacity = capacity, .allocator = *allocator};
    return memory;
}

void tensor_buffer_release(tensor_buffer *memory)
{
    tensor_pool *buffers = memory ? memory->owner : NULL;
    if (!buffers || buffers->process != process_id()) {
        free_buffers(memory);
        return;
    }
    mutex_lock(&buffers->lock);
    memory->next = buffers->idle;
    buffers->idle = memory;
    unlock_and_drop_user(buffers);
}
