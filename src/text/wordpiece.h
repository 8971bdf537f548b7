/* BERT's WordPiece tokenizer. It gives the same ids as Hugging Face's `tokenizers` library. */
#ifndef TEXT_WORDPIECE_H
#define TEXT_WORDPIECE_H

#include "text/tokenizer.h"

#define WORDPIECE_CONTINUATION "##"

enum { WORDPIECE_MAX_WORD_CHARS = 100 };
enum { SPECIAL_PADDING, SPECIAL_UNKNOWN, SPECIAL_START, SPECIAL_END, SPECIAL_MASK, SPECIALS };

/* BERT's special tokens, such as "[CLS]". If one occurs literally in a text, it is encoded as that
 * token. */
extern const char *const wordpiece_specials[SPECIALS];

/* Sets the tokenizer's special ids from a BERT vocabulary, in which a token's index is its id.
 * Fails if a required token is missing. */
MUST_USE navpack_status wordpiece_set_special_ids(tokenizer *rules, const vocabulary *vocab,
                                                  navpack_error *error);

/* Appends the text's token ids, as int32_t, without the start and end tokens. */
void wordpiece_encode(const tokenizer *rules, const vocabulary *vocab, span text, buffer *ids);

#endif
