#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/number.h"

/* Under AddressSanitizer, leave a poisoned gap after each allocation. Otherwise it could not detect
 * an overrun from one allocation into the next within the same block. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_GUARDED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_GUARDED)
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum { GUARD_BYTES = 0 };
#endif

#define FIRST_BLOCK_BYTES (2 * KIB)
#define MAX_KEPT_BLOCK_BYTES (4 * MIB)

struct arena_block {
    struct arena_block *older;
    size_t capacity;
    max_align_t data[];
};

/* Starts a new block with room for at least `bytes`. Block sizes double, up to
 * MAX_KEPT_BLOCK_BYTES. */
static bool add_block(arena *memory, size_t bytes)
{
    const size_t doubled = memory->newest ? 2 * memory->newest->capacity : FIRST_BLOCK_BYTES;
    const size_t capacity = MAX(bytes, MIN(doubled, MAX_KEPT_BLOCK_BYTES));
    struct arena_block *block = malloc(sizeof *block + capacity);
    if (!block) {
        memory_failure_note();
        return false;
    }
    block->older = memory->newest;
    block->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(block->data, capacity);
    *memory = (arena){.newest = block};
    return true;
}

void *arena_alloc(arena *memory, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        return NULL;
    const size_t taken = ROUND_UP(bytes, _Alignof(max_align_t)) + GUARD_BYTES;
    const bool fits = memory->newest && taken <= memory->newest->capacity - memory->used;
    if (!fits && !add_block(memory, taken))
        return NULL;
    void *allocation = (char *)memory->newest->data + memory->used;
    memory->used += taken;
    ASAN_UNPOISON_MEMORY_REGION(allocation, bytes);
    return allocation;
}

void *arena_zeroed(arena *memory, size_t count, size_t size)
{
    void *allocation = arena_alloc(memory, count, size);
    return allocation ? memset(allocation, 0, count * size) : NULL;
}

char *arena_copy(arena *memory, const void *data, size_t size)
{
    char *copy = arena_alloc(memory, size + 1, 1);
    if (!copy)
        return NULL;
    if (size > 0)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

char *arena_string(arena *memory, const char *text)
{
    return arena_copy(memory, text, strlen(text));
}

char *arena_format(arena *memory, const char *format, ...)
{
    const locale_t previous = uselocale(number_locale());
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *text = length < 0 ? NULL : arena_alloc(memory, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    uselocale(previous);
    return text;
}

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(arena *memory)
{
    struct arena_block *kept = memory->newest;
    if (!kept || kept->capacity > MAX_KEPT_BLOCK_BYTES) {
        arena_free(memory);
        return;
    }
    free_blocks(kept->older);
    kept->older = NULL;
    memory->used = 0;
    ASAN_POISON_MEMORY_REGION(kept->data, kept->capacity);
}

void arena_free(arena *memory)
{
    free_blocks(memory->newest);
    *memory = (arena){0};
}
