/* BERT's tokenizer, as Hugging Face's `tokenizers` has it. */
#ifndef TEXT_WORDPIECE_H
#define TEXT_WORDPIECE_H

#include "text/tokenizer.h"

#define WORDPIECE_CONTINUATION "##"

enum { WORDPIECE_LONGEST_WORD = 100 };
enum { SPECIAL_PADDING, SPECIAL_UNKNOWN, SPECIAL_START, SPECIAL_END, SPECIAL_MASK, SPECIALS };

/* Where a text spells one of these, it is that token. */
extern const char *const wordpiece_specials[SPECIALS];

/* Finds the special ids in a vocabulary whose places are its ids. */
MUST_USE navpack_status wordpiece_adopt(tokenizer *rules, const vocabulary *known,
                                        navpack_error *error);

/* Appends the int32 ids of a text, without the opening and closing tokens. */
void wordpiece_encode(const tokenizer *rules, const vocabulary *known, span text, buffer *ids);

#endif
