/* A list of strings in one block of memory: each string is followed by a NUL, and then by the next
 * string. Packs store a sample's words and tags in this form, and it also collects warnings. */
#ifndef TEXT_STRING_LIST_H
#define TEXT_STRING_LIST_H

#include <string.h>

#include "base/buffer.h"
#include "codec/json_write.h"

/* A list that can grow. It is a buffer, so it starts zeroed, and buffer_free frees it. */
typedef buffer string_list;

/* A list in someone else's memory, such as a cell. It is empty or ends in a NUL. */
typedef span string_list_view;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a variable that the loop declares
#define FOR_EACH_STRING(string, view)                                                              \
    for (const char *string = (view).data;                                                         \
         (size_t)((string) - (const char *)(view).data) < (view).size;                             \
         (string) += strlen(string) + 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline void string_list_add(string_list *list, span string)
{
    buffer_append(list, string.data, string.size);
    buffer_put_char(list, '\0');
}

/* Adds one line, formatted as an error's message is. */
static inline void string_list_add_message(string_list *list, const char *format, va_list arguments)
{
    char line[sizeof(navpack_error)];
    error_format_line(line, sizeof line, format, arguments);
    string_list_add(list, span_of(line));
}

static inline size_t string_list_count(string_list_view list)
{
    size_t count = 0;
    for (size_t i = 0; i < list.size; i++)
        count += ((const char *)list.data)[i] == '\0';
    return count;
}

/* The first `count` strings, or all of them if there are fewer. */
static inline string_list_view string_list_first(string_list_view list, size_t count)
{
    size_t size = 0;
    for (; count > 0 && size < list.size; count--)
        size += strlen((const char *)list.data + size) + 1;
    return (string_list_view){list.data, size};
}

static inline void string_list_write_json(json_writer *json, const char *key, string_list_view list)
{
    json_open(json, key, '[');
    FOR_EACH_STRING (string, list)
        json_text(json, NULL, string);
    json_close(json, ']');
}

#endif
