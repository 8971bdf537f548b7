#include "text/vocabulary.h"

#include <stdlib.h>
#include <string.h>

#include "codec/json.h"
#include "codec/json_write.h"

int64_t vocabulary_find(const vocabulary *words, span word)
{
    return (int64_t)hash_map_get(&words->positions, word.data, word.size) - 1;
}

navpack_status vocabulary_add(vocabulary *words, span word, uint64_t count, navpack_error *error)
{
    uint32_t *position = hash_map_put(&words->positions, word.data, word.size);
    if (!position || vocabulary_size(words) >= INT32_MAX / 2)
        return FAIL_MEMORY(error);
    if (*position == 0) {
        const vocabulary_entry entry = {arena_copy(&words->memory, word.data, word.size), 0};
        buffer_append(&words->entries, &entry, sizeof entry);
        if (!entry.word || words->entries.failed)
            return FAIL_MEMORY(error);
        *position = (uint32_t)vocabulary_size(words);
    }
    vocabulary_at(words, *position - 1)->count += count;
    return NAVPACK_OK;
}

navpack_status vocabulary_add_new(vocabulary *words, const char *word, navpack_error *error)
{
    if (vocabulary_find(words, span_of(word)) >= 0)
        return FAIL_DATA(error, "the word \"%.80s\" is listed twice", word);
    return vocabulary_add(words, span_of(word), 0, error);
}

static navpack_status add_list(vocabulary *words, const value *list, navpack_error *error)
{
    TRY(value_expect(list, VALUE_LIST, error));
    for (size_t i = 0; i < list->count; i++) {
        const char *word;
        TRY_AT(value_text(list->items[i], &word, error), error, "entry %zu", i + 1);
        TRY_AT(vocabulary_add_new(words, word, error), error, "entry %zu", i + 1);
    }
    return NAVPACK_OK;
}

navpack_status vocabulary_add_json(vocabulary *words, span text, navpack_error *error)
{
    arena memory = {0};
    const value *list;
    navpack_status status = json_parse(text, JSON_START, &memory, &list, error);
    if (status == NAVPACK_OK)
        status = add_list(words, list, error);
    arena_free(&memory);
    return status;
}

static int by_descending_count(const void *first, const void *second)
{
    const vocabulary_entry *a = first, *b = second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->word, b->word);
}

navpack_status vocabulary_sort(vocabulary *words, size_t first, uint64_t min_count,
                               navpack_error *error)
{
    const size_t size = vocabulary_size(words);
    size_t kept = MIN(first, size);
    if (first < size)
        qsort(vocabulary_at(words, first), size - first, sizeof(vocabulary_entry),
              by_descending_count);
    for (size_t i = first; i < size; i++) {
        const char *word = vocabulary_at(words, i)->word;
        uint32_t *position = hash_map_put(&words->positions, word, strlen(word));
        if (!position)
            return FAIL_MEMORY(error);
        *position = vocabulary_at(words, i)->count >= min_count ? (uint32_t)++kept : 0;
    }
    buffer_truncate(&words->entries, kept * sizeof(vocabulary_entry));
    return NAVPACK_OK;
}

void vocabulary_write_json(const vocabulary *words, buffer *out)
{
    json_writer json = {.out = out, .indented_levels = 1};
    json_open(&json, NULL, '[');
    for (size_t i = 0; i < vocabulary_size(words); i++)
        json_text(&json, NULL, vocabulary_at(words, i)->word);
    json_close(&json, ']');
    buffer_put_char(out, '\n');
}

void vocabulary_free(vocabulary *words)
{
    buffer_free(&words->entries);
    hash_map_free(&words->positions);
    arena_free(&words->memory);
}
