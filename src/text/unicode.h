/* Unicode normalization, lower-casing and character classes, with the same results as Python. All
 * text must be valid UTF-8. The time taken is linear in its length. */
#ifndef TEXT_UNICODE_H
#define TEXT_UNICODE_H

#include "base/buffer.h"

/* Appends `text` in Normalization Form C. */
void unicode_put_composed(buffer *out, span text);

/* Appends `text` in Normalization Form D. */
void unicode_put_decomposed(buffer *out, span text);

/* Appends `text` in lower case, as Python's str.lower converts it. */
void unicode_put_lower(buffer *out, span text);

/* Returns whether BERT counts this character as punctuation: it is in one of Unicode's punctuation
 * categories, or in Python's string.punctuation. */
bool unicode_is_punctuation(int32_t code);

/* A range of code points, including both ends. */
typedef struct code_range {
    int32_t first, last;
} code_range;

bool unicode_in_ranges(int32_t code, const code_range *ranges, size_t count);

#endif
