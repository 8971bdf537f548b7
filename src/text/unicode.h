/* Unicode as Python sees it. All text is valid UTF-8. */
#ifndef TEXT_UNICODE_H
#define TEXT_UNICODE_H

#include "base/buffer.h"

/* Appends `text` in Normalization Form C. */
void unicode_put_composed(buffer *out, span text);

/* And in Form D. */
void unicode_put_decomposed(buffer *out, span text);

/* Appends what str.lower gives for `text`. */
void unicode_put_lower(buffer *out, span text);

/* Unicode's punctuation, and all of Python's string.punctuation, as BERT has it. */
bool unicode_is_punctuation(int32_t code);

typedef struct code_range {
    int32_t first, last;
} code_range;

bool unicode_in_ranges(int32_t code, const code_range *ranges, size_t count);

#endif
