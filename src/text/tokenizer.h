/* Instructions to words, and words to token ids. All text is valid UTF-8. */
#ifndef TEXT_TOKENIZER_H
#define TEXT_TOKENIZER_H

#include "text/vocabulary.h"

typedef enum tokenizer_kind {
    TOKENIZER_WHITESPACE,
    TOKENIZER_COMPAT, /* spaCy's bare tokenizer: white space beyond one space is a word too */
} tokenizer_kind;

/* The kinds' names, ending in NULL. */
extern const char *const tokenizer_names[];

typedef struct tokenizer {
    tokenizer_kind kind;
    int32_t unknown_id;
    int32_t padding_id;
    int32_t first_word_id; /* the id of the vocabulary's first word */
} tokenizer;

tokenizer tokenizer_of_kind(tokenizer_kind kind);

/* Appends the instruction as a pack stores it: composed, trimmed and with single spaces, or for
 * TOKENIZER_COMPAT as it was written. */
void tokenizer_clean(const tokenizer *rules, span text, buffer *out);

/* Appends the words of a cleaned instruction, as text/words.h has them. */
void tokenizer_split(const tokenizer *rules, span text, buffer *words);

/* Replaces `ids` with the int32 ids of `words`, at most `max_len` of them. Returns how many there
 * would be without that limit. */
size_t tokenizer_encode(const tokenizer *rules, const vocabulary *known, span words, size_t max_len,
                        buffer *ids);

/* The token that has this id, or NULL. */
const char *tokenizer_token(const tokenizer *rules, const vocabulary *known, int64_t id);

#endif
