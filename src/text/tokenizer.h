/* Instructions to words and to token ids, and back. All text is valid UTF-8. */
#ifndef TEXT_TOKENIZER_H
#define TEXT_TOKENIZER_H

#include "text/vocabulary.h"

typedef enum tokenizer_kind {
    TOKENIZER_WHITESPACE,
    TOKENIZER_WORDS,     /* each punctuation character is a word too */
    TOKENIZER_WORDPIECE, /* BERT's; its words are those of TOKENIZER_WHITESPACE */
} tokenizer_kind;

/* The kinds' names, ending in NULL. */
extern const char *const tokenizer_names[];

typedef struct tokenizer {
    tokenizer_kind kind;
    bool compat; /* text stays as written, and extra white space is a word, as in spaCy */
    bool cased;
    bool special_tokens; /* ids start with `start_id` and end with `end_id` */
    int32_t unknown_id;
    int32_t padding_id;
    int32_t first_word_id; /* the id of the vocabulary's first word */
    int32_t start_id;
    int32_t end_id;
} tokenizer;

/* With the ids that every kind but WordPiece has. */
tokenizer tokenizer_of_kind(tokenizer_kind kind);

/* Appends the instruction as a pack stores it: composed, trimmed and with single spaces. */
void tokenizer_clean(const tokenizer *rules, span text, buffer *out);

/* Appends the words of a cleaned instruction, as text/words.h has them. */
void tokenizer_split(const tokenizer *rules, span text, buffer *words);

/* A cleaned instruction and its words. */
typedef struct split_text {
    span instruction;
    span words;
} split_text;

/* Replaces `ids` with all the int32 ids of a text. */
void tokenizer_encode(const tokenizer *rules, const vocabulary *known, split_text text,
                      buffer *ids);

/* Cuts `count` ids to `max_len` in place, keeping a closing special token. Returns how many
 * stay. */
size_t tokenizer_truncate(const tokenizer *rules, int32_t *ids, size_t count, size_t max_len);

/* What becomes of one raw instruction. Zero it to start, and reuse it. */
typedef struct tokenized {
    buffer instruction;
    buffer words;
    buffer ids;
} tokenized;

/* Cleans and splits, which needs no vocabulary. Leaves `ids` alone. */
MUST_USE navpack_status tokenizer_prepare(const tokenizer *rules, span text, tokenized *out,
                                          navpack_error *error);

/* The same, and then encodes and truncates. */
MUST_USE navpack_status tokenizer_run(const tokenizer *rules, const vocabulary *known, span text,
                                      size_t max_len, tokenized *out, navpack_error *error);
void tokenized_free(tokenized *result);

/* The token that has this id, or NULL. */
const char *tokenizer_token(const tokenizer *rules, const vocabulary *known, int64_t id);

/* Appends the text of these ids, less padding and special tokens. */
MUST_USE navpack_status tokenizer_decode(const tokenizer *rules, const vocabulary *known,
                                         const int64_t *ids, size_t count, buffer *out,
                                         navpack_error *error);

#endif
