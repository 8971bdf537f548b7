/* A list of strings, each followed by a NUL, back to back: how packs hold words and tags. */
#ifndef TEXT_WORDS_H
#define TEXT_WORDS_H

#include <string.h>

#include "base/buffer.h"
#include "codec/json_write.h"

/* `list` is empty or ends in a NUL. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name
#define FOR_EACH_WORD(word, list)                                                                  \
    for (const char *word = (list).data;                                                           \
         (size_t)((word) - (const char *)(list).data) < (list).size; (word) += strlen(word) + 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline void words_add(buffer *list, span word)
{
    buffer_append(list, word.data, word.size);
    buffer_put_char(list, '\0');
}

/* Adds a line that is formatted as an error's message is. */
static inline void words_add_message(buffer *list, const char *format, va_list arguments)
{
    char line[sizeof(navpack_error)];
    error_format_line(line, sizeof line, format, arguments);
    words_add(list, span_of(line));
}

static inline size_t words_count(span list)
{
    size_t count = 0;
    for (size_t i = 0; i < list.size; i++)
        count += ((const char *)list.data)[i] == '\0';
    return count;
}

/* The first `count` words, or all if there are fewer. */
static inline span words_first(span list, size_t count)
{
    size_t size = 0;
    for (; count > 0 && size < list.size; count--)
        size += strlen((const char *)list.data + size) + 1;
    return (span){list.data, size};
}

static inline void words_write_json(json_writer *json, const char *key, span list)
{
    json_open(json, key, '[');
    FOR_EACH_WORD (word, list)
        json_text(json, NULL, word);
    json_close(json, ']');
}

#endif
