/* Memory for one unit of work, freed all at once. A zeroed arena is ready for use. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/common.h"

typedef struct arena {
    struct arena_block *newest;
    size_t used; /* of the newest block */
} arena;

/* All of these return NULL if memory runs out or the size overflows. */

/* Uninitialized, and aligned for any type. */
void *arena_alloc(arena *memory, size_t count, size_t size);
void *arena_zeroed(arena *memory, size_t count, size_t size);

/* A copy with a NUL after it. */
char *arena_copy(arena *memory, const void *data, size_t size);
char *arena_string(arena *memory, const char *text);
char *arena_format(arena *memory, const char *format, ...) PRINTF_LIKE(2);

#define ARENA_NEW(memory, type, count) ((type *)arena_zeroed(memory, count, sizeof(type)))

/* Forgets every allocation, but keeps a block for the next unit of work. */
void arena_reset(arena *memory);
void arena_free(arena *memory);

#endif
