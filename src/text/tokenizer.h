/* Converts instructions to words and to token ids, and ids back to text. All text passed to these
 * functions must be valid UTF-8. */
#ifndef TEXT_TOKENIZER_H
#define TEXT_TOKENIZER_H

#include "text/string_list.h"
#include "text/vocabulary.h"

typedef enum tokenizer_kind {
    TOKENIZER_WHITESPACE, /* splits at white space */
    TOKENIZER_WORDS,      /* also makes each punctuation character a word */
    TOKENIZER_WORDPIECE,  /* BERT's ids, with the words of TOKENIZER_WHITESPACE */
    TOKENIZER_GIVEN,      /* ids from the corpus's files, with the words of TOKENIZER_WHITESPACE */
} tokenizer_kind;

/* The name of each tokenizer_kind, followed by NULL. */
extern const char *const tokenizer_names[];

typedef struct tokenizer {
    tokenizer_kind kind;
    bool compat;         /* text is not cleaned, and extra white space is a word, as in spaCy */
    bool cased;          /* words are not converted to lower case */
    bool special_tokens; /* ids start with `start_id` and end with `end_id` */
    int32_t unknown_id;  /* -1 with TOKENIZER_GIVEN */
    int32_t padding_id;
    int32_t first_word_id; /* the id of the vocabulary's first word */
    int32_t start_id;
    int32_t end_id;
    int32_t given_count; /* with TOKENIZER_GIVEN, a number above all ids; 0 until it is known */
} tokenizer;

/* Returns true if the ids are another program's, such as BERT's. They are then not one for each
 * word, and the vocabulary lists every token, from the id 0. */
static inline bool tokenizer_is_foreign(const tokenizer *rules)
{
    return rules->kind == TOKENIZER_WORDPIECE || rules->kind == TOKENIZER_GIVEN;
}

/* Returns the number of token ids. */
static inline size_t tokenizer_count(const tokenizer *rules, const vocabulary *vocab)
{
    return MAX((size_t)rules->first_word_id + vocabulary_size(vocab), (size_t)rules->given_count);
}

/* Returns a tokenizer with the default ids: 0 for unknown words, 1 for padding, and words from 2.
 * For WordPiece, wordpiece_set_special_ids must then replace these ids. */
tokenizer tokenizer_of_kind(tokenizer_kind kind);

/* Appends the instruction as a pack stores it: in Unicode Form C, trimmed, and with single spaces
 * between words. With `compat`, appends the text unchanged. */
void tokenizer_clean(const tokenizer *rules, span text, buffer *out);

/* Splits a cleaned instruction into words, and appends them to `words`. */
void tokenizer_split(const tokenizer *rules, span text, string_list *words);

/* A cleaned instruction and its words. */
typedef struct split_text {
    span instruction;
    string_list_view words;
} split_text;

/* Replaces the contents of `ids` with the text's token ids, as int32_t. Does not truncate. */
void tokenizer_encode(const tokenizer *rules, const vocabulary *vocab, split_text text,
                      buffer *ids);

/* Truncates `count` ids to at most `max_len`, and returns the new count. With special tokens, the
 * last id that is kept becomes `end_id`. */
size_t tokenizer_truncate(const tokenizer *rules, int32_t *ids, size_t count, size_t max_len);

/* The results of tokenizing one instruction. Zero it before the first use. It can be reused. */
typedef struct tokenized {
    buffer instruction; /* cleaned text */
    string_list words;
    buffer ids; /* array of int32_t */
} tokenized;

/* Cleans and splits `text`, which needs no vocabulary. Does not change `out->ids`. */
MUST_USE navpack_status tokenizer_prepare(const tokenizer *rules, span text, tokenized *out,
                                          navpack_error *error);

/* Cleans, splits and encodes `text`, and truncates both the words and the ids to `max_len`. It
 * fails with TOKENIZER_GIVEN. */
MUST_USE navpack_status tokenizer_run(const tokenizer *rules, const vocabulary *vocab, span text,
                                      size_t max_len, tokenized *out, navpack_error *error);
void tokenized_free(tokenized *result);

/* Returns the token with this id, or NULL if there is none. */
const char *tokenizer_token(const tokenizer *rules, const vocabulary *vocab, int64_t id);

/* Appends the text that these ids stand for, omitting padding and the start and end tokens. */
MUST_USE navpack_status tokenizer_decode(const tokenizer *rules, const vocabulary *vocab,
                                         const int64_t *ids, size_t count, buffer *out,
                                         navpack_error *error);

#endif
