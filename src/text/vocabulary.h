/* Words, their ids and their counts. A zeroed vocabulary is an empty one. */
#ifndef TEXT_VOCABULARY_H
#define TEXT_VOCABULARY_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/hash_map.h"
#include "codec/value.h"

#define VOCABULARY_UNKNOWN "<UNK>"
#define VOCABULARY_PADDING "<PAD>"

typedef struct vocabulary_entry {
    const char *word;
    uint64_t count;
} vocabulary_entry;

typedef struct vocabulary {
    buffer entries;  /* of vocabulary_entry */
    hash_map places; /* a word's place in `entries`, plus 1 */
    arena memory;
} vocabulary;

static inline size_t vocabulary_size(const vocabulary *words)
{
    return BUFFER_COUNT(&words->entries, vocabulary_entry);
}

static inline vocabulary_entry *vocabulary_at(const vocabulary *words, size_t place)
{
    return &BUFFER_ITEMS(&words->entries, vocabulary_entry)[place];
}

/* A word's place in the list, or -1. */
int64_t vocabulary_find(const vocabulary *words, span word);

/* Adds to a word's count. A new word goes to the end of the list. */
MUST_USE navpack_status vocabulary_add(vocabulary *words, span word, uint64_t count,
                                       navpack_error *error);

/* Adds a word that must be new. */
MUST_USE navpack_status vocabulary_add_new(vocabulary *words, const char *word,
                                           navpack_error *error);

/* Adds the words of a JSON list, which must all be new. */
MUST_USE navpack_status vocabulary_add_json(vocabulary *words, span text, navpack_error *error);

/* Orders the words from place `first` on by falling count, ties in byte order, and drops those of
 * them with a count below `least`. */
MUST_USE navpack_status vocabulary_sort(vocabulary *words, size_t first, uint64_t least,
                                        navpack_error *error);

/* Appends the words as a JSON list. */
void vocabulary_write_json(const vocabulary *words, buffer *out);

void vocabulary_free(vocabulary *words);

#endif
