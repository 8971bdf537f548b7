/* An arena allocator: memory for one unit of work, which is freed all at once. A zeroed arena is
 * ready for use. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/common.h"

typedef struct arena {
    struct arena_block *newest;
    size_t used; /* bytes used in the newest block */
} arena;

/* The allocating functions return NULL if memory runs out or the size overflows. */

/* Allocate `count` elements of `size` bytes each, aligned for any type. arena_alloc leaves them
 * uninitialized. */
void *arena_alloc(arena *memory, size_t count, size_t size);
void *arena_zeroed(arena *memory, size_t count, size_t size);

/* Returns a copy of `size` bytes, followed by a NUL. */
char *arena_copy(arena *memory, const void *data, size_t size);
char *arena_string(arena *memory, const char *text);
char *arena_format(arena *memory, const char *format, ...) PRINTF_LIKE(2);

#define ARENA_NEW(memory, type, count) ((type *)arena_zeroed(memory, count, sizeof(type)))

/* Invalidates every allocation, but keeps one block of memory to reuse for the next unit of
 * work. */
void arena_reset(arena *memory);
void arena_free(arena *memory);

#endif
