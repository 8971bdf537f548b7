#include "reader/tensor_buffer.h"

#include <stdlib.h>

#include "os/pages.h"
#include "os/process.h"
#include "os/thread.h"

#define SMALLEST_POOLED (HUGE_PAGE / 2)

_Static_assert(sizeof(tensor_buffer) <= CACHE_LINE, "a small buffer's data follows it");

struct tensor_pool {
    mutex lock;
    int64_t process; /* in another, the lock may be held by a thread that no longer exists */
    size_t users;    /* buffers that are out, plus 1 until the pool is closed */
    size_t most_idle;
    tensor_buffer *idle; /* the last released first */
};

tensor_pool *tensor_pool_new(size_t most_idle)
{
    tensor_pool *buffers = malloc(sizeof *buffers);
    if (buffers) {
        *buffers = (tensor_pool){.process = process_id(), .users = 1, .most_idle = most_idle};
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
    void *data = memory ? pages_take(capacity) : NULL;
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
        if (first->lender.release)
            first->lender.release(first->lender.context, first->data, first->capacity);
        if (first->owner)
            pages_release(first->data, first->capacity);
        free(first);
    }
}

/* Called with the lock held, which it releases. Frees the idle buffers beyond the limit. */
static void leave(tensor_pool *buffers)
{
    tensor_buffer **link = &buffers->idle;
    for (size_t kept = 0; *link && kept < buffers->most_idle; kept++)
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
    buffers->most_idle = 0;
    leave(buffers);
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

tensor_buffer *tensor_buffer_borrow(const navpack_allocator *lender, size_t size)
{
    /* Allocators differ on what they make of 0 bytes. */
    const size_t capacity = MAX(size, 1);
    tensor_buffer *memory = size > SIZE_MAX / 4 ? NULL : malloc(sizeof *memory);
    void *data = memory ? lender->allocate(lender->context, capacity) : NULL;
    if (!data) {
        free(memory);
        return NULL;
    }
    *memory = (tensor_buffer){.data = data, .capacity = capacity, .lender = *lender};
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
    leave(buffers);
}
