/* A growable array of bytes. A zeroed buffer is ready for use.
 *
 * A failed allocation sets `failed`, and later appends then do nothing. So code that makes many
 * appends only needs to check once, at the end, with buffer_status. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/error.h"

typedef struct buffer {
    char *data; /* if not NULL, data[size] is a NUL */
    size_t size;
    size_t capacity;
    bool failed;
} buffer;

/* Reallocates so that `extra` more bytes and a NUL fit. On failure, sets `failed` and returns
 * false. */
bool buffer_grow(buffer *out, size_t extra);

/* Appends `size` uninitialized bytes and returns a pointer to them, or NULL on failure. Like any
 * append, this may move `data`. */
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

/* Shortens the buffer to `size` bytes. Does nothing if it is already that short. */
void buffer_truncate(buffer *out, size_t size);

/* Empties the buffer and resets `failed`, but keeps the memory for reuse. */
void buffer_clear(buffer *out);
void buffer_free(buffer *out);

MUST_USE static inline navpack_status buffer_status(const buffer *out, navpack_error *error)
{
    return out->failed ? FAIL_MEMORY(error) : NAVPACK_OK;
}

/* Returns the contents as a C string, which is "" if nothing has been allocated. */
static inline const char *buffer_text(const buffer *out)
{
    return out->data ? out->data : "";
}

static inline span buffer_span(const buffer *out)
{
    return (span){buffer_text(out), out->size};
}

/* A buffer can also hold an array of one type. These give its elements and their number. */
#define BUFFER_ITEMS(out, type) ((type *)(void *)(out)->data)
#define BUFFER_COUNT(out, type) ((out)->size / sizeof(type))

#endif
