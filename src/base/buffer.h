/* Bytes that grow. A zeroed buffer is ready for use.
 *
 * A failed allocation is remembered and turns later appends into no-ops, so code that builds
 * something long checks once, with buffer_status. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/error.h"

typedef struct buffer {
    char *data; /* NULL, or followed by a NUL that `size` does not count */
    size_t size;
    size_t capacity;
    bool failed;
} buffer;

/* Makes room for `extra` more bytes and a NUL. */
bool buffer_grow(buffer *out, size_t extra);

/* Adds `size` uninitialized bytes and returns them, or NULL on failure. */
static inline void *buffer_extend(buffer *out, size_t size)
{
    const bool fits = out->data && size < out->capacity - out->size;
    if (out->failed || (!fits && !buffer_grow(out, size)))
        return NULL;
    char *added = out->data + out->size;
    out->size += size;
    out->data[out->size] = '\0';
    return added;
}

static inline void buffer_append(buffer *out, const void *data, size_t size)
{
    void *added = buffer_extend(out, size);
    if (added && size > 0)
        memcpy(added, data, size);
}

void buffer_put(buffer *out, const char *text);
void buffer_put_char(buffer *out, char byte);
void buffer_format(buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* Shortens to `size` bytes. */
void buffer_truncate(buffer *out, size_t size);

/* Empties the buffer, forgets a failure, and keeps the memory. */
void buffer_clear(buffer *out);
void buffer_free(buffer *out);

MUST_USE static inline navpack_status buffer_status(const buffer *out, navpack_error *error)
{
    return out->failed ? FAIL_MEMORY(error) : NAVPACK_OK;
}

/* Never NULL. */
static inline const char *buffer_text(const buffer *out)
{
    return out->data ? out->data : "";
}

static inline span buffer_span(const buffer *out)
{
    return (span){buffer_text(out), out->size};
}

/* A buffer also serves as a growing array of one type. */
#define BUFFER_ITEMS(out, type) ((type *)(void *)(out)->data)
#define BUFFER_COUNT(out, type) ((out)->size / sizeof(type))

#endif
