#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

bool buffer_grow(buffer *out, size_t extra)
{
    const size_t capacity = MAX(out->size + extra + 1, MAX(out->capacity + out->capacity / 2, 64));
    char *data = extra > SIZE_MAX / 4 - out->size ? NULL : realloc(out->data, capacity);
    if (!data) {
        memory_failure_note();
        out->failed = true;
        return false;
    }
    out->data = data;
    out->capacity = capacity;
    return true;
}

void buffer_put(buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text));
}

void buffer_put_char(buffer *out, char byte)
{
    buffer_append(out, &byte, 1);
}

void buffer_format(buffer *out, const char *format, ...)
{
    const locale_t previous = uselocale(number_locale());
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *added = buffer_extend(out, length < 0 ? SIZE_MAX : (size_t)length);
    if (added) {
        va_start(arguments, format);
        vsnprintf(added, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    uselocale(previous);
}

void buffer_truncate(buffer *out, size_t size)
{
    if (size < out->size) {
        out->size = size;
        out->data[size] = '\0';
    }
}

void buffer_clear(buffer *out)
{
    buffer_truncate(out, 0);
    out->failed = false;
}

void buffer_free(buffer *out)
{
    free(out->data);
    *out = (buffer){0};
}
