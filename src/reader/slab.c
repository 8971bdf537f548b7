#include "reader/slab.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CACHE_LINE ((size_t)64)
#define HUGE_PAGE (2 * MIB)
#define SMALLEST_POOLED (HUGE_PAGE / 2)

struct slab_pool {
    pthread_mutex_t lock;
    pid_t process; /* in another, the lock may be held by a thread that no longer exists */
    size_t users;  /* slabs that are out, plus 1 until the pool is closed */
    size_t most_idle;
    slab *idle; /* the last released first */
};

slab_pool *slab_pool_new(size_t most_idle)
{
    slab_pool *slabs = malloc(sizeof *slabs);
    if (slabs) {
        *slabs = (slab_pool){.process = getpid(), .users = 1, .most_idle = most_idle};
        pthread_mutex_init(&slabs->lock, NULL);
    }
    return slabs;
}

static slab *allocate_small(size_t size)
{
    slab *memory = aligned_alloc(CACHE_LINE, CACHE_LINE + ROUND_UP(size, CACHE_LINE));
    if (memory)
        *memory = (slab){.data = (char *)memory + CACHE_LINE, .capacity = size};
    return memory;
}

/* Aligned to a huge page, which saves the processor most of its address translations. */
static slab *allocate_large(slab_pool *owner, size_t size)
{
    const size_t capacity = ROUND_UP(size, HUGE_PAGE);
    slab *memory = malloc(sizeof *memory);
    char *mapping = memory ? mmap(NULL, capacity + HUGE_PAGE, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                           : MAP_FAILED;
    if (mapping == MAP_FAILED) {
        free(memory);
        return NULL;
    }
    *memory = (slab){.data = mapping + -(uintptr_t)mapping % HUGE_PAGE,
                     .capacity = capacity,
                     .owner = owner,
                     .mapping = mapping};
    madvise(memory->data, capacity, MADV_HUGEPAGE);
    return memory;
}

static void free_slabs(slab *first)
{
    for (slab *next; first; first = next) {
        next = first->next;
        if (first->mapping)
            munmap(first->mapping, first->capacity + HUGE_PAGE);
        free(first);
    }
}

/* Called with the lock held, which it releases. Frees the idle slabs beyond the limit. */
static void leave(slab_pool *slabs)
{
    slab **link = &slabs->idle;
    for (size_t kept = 0; *link && kept < slabs->most_idle; kept++)
        link = &(*link)->next;
    slab *surplus = *link;
    *link = NULL;
    const bool last = --slabs->users == 0;
    pthread_mutex_unlock(&slabs->lock);
    free_slabs(surplus);
    if (last) {
        pthread_mutex_destroy(&slabs->lock);
        free(slabs);
    }
}

void slab_pool_close(slab_pool *slabs)
{
    if (!slabs || slabs->process != getpid())
        return;
    pthread_mutex_lock(&slabs->lock);
    slabs->most_idle = 0;
    leave(slabs);
}

slab *slab_take(slab_pool *slabs, size_t size)
{
    if (size > SIZE_MAX / 4)
        return NULL;
    if (size < SMALLEST_POOLED)
        return allocate_small(size);

    pthread_mutex_lock(&slabs->lock);
    slab **link = &slabs->idle;
    while (*link && ((*link)->capacity < size || (*link)->capacity > 2 * size))
        link = &(*link)->next;
    slab *memory = *link ? *link : allocate_large(slabs, size);
    if (memory) {
        *link = memory->next;
        memory->next = NULL;
        slabs->users++;
    }
    pthread_mutex_unlock(&slabs->lock);
    return memory;
}

void slab_release(slab *memory)
{
    slab_pool *slabs = memory ? memory->owner : NULL;
    if (!slabs || slabs->process != getpid()) {
        free_slabs(memory);
        return;
    }
    pthread_mutex_lock(&slabs->lock);
    memory->next = slabs->idle;
    slabs->idle = memory;
    leave(slabs);
}
