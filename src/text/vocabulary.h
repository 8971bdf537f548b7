/* An ordered list of distinct words with their counts, and a lookup from word to index. A zeroed
 * vocabulary is empty and ready for use. */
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
    buffer entries;     /* array of vocabulary_entry */
    hash_map positions; /* maps a word to its index in `entries` + 1; 0 means absent */
    arena memory;       /* holds the words' text */
} vocabulary;

static inline size_t vocabulary_size(const vocabulary *words)
{
    return BUFFER_COUNT(&words->entries, vocabulary_entry);
}

static inline vocabulary_entry *vocabulary_at(const vocabulary *words, size_t index)
{
    return &BUFFER_ITEMS(&words->entries, vocabulary_entry)[index];
}

/* Returns the index of a word, or -1 if it is not in the vocabulary. */
int64_t vocabulary_find(const vocabulary *words, span word);

/* Adds `count` to a word's count. A new word is copied and appended to the list. */
MUST_USE navpack_status vocabulary_add(vocabulary *words, span word, uint64_t count,
                                       navpack_error *error);

/* Appends a word with a count of 0. Fails if the word is already in the vocabulary. */
MUST_USE navpack_status vocabulary_add_new(vocabulary *words, const char *word,
                                           navpack_error *error);

/* Appends the words of a JSON list. Fails if any of them is already in the vocabulary. */
MUST_USE navpack_status vocabulary_add_json(vocabulary *words, span text, navpack_error *error);

/* Sorts the words from index `first` onward by descending count, with ties in byte order, and
 * removes those whose count is below `min_count`. The words before `first` do not change. */
MUST_USE navpack_status vocabulary_sort(vocabulary *words, size_t first, uint64_t min_count,
                                        navpack_error *error);

/* Appends the words as a JSON list. */
void vocabulary_write_json(const vocabulary *words, buffer *out);

void vocabulary_free(vocabulary *words);

#endif
