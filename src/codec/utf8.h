/* Decodes, encodes and validates UTF-8. */
#ifndef CODEC_UTF8_H
#define CODEC_UTF8_H

#include "base/buffer.h"

/* Returns the code point at `*cursor`, which must be before `end`, and advances past it. For
 * malformed input, returns -1 and advances by one byte. */
int32_t utf8_next(const char **cursor, const char *end);

/* Appends a code point. A surrogate is encoded like any other, so that utf8_check rejects it
 * later. */
void utf8_put(buffer *out, int32_t code);

/* Returns whether a code point is white space, as Python's str.isspace defines it. */
bool utf8_is_space(int32_t code);

/* Returns `text` without leading and trailing white space, like Python's str.strip. */
span utf8_trim(span text);

/* Fails unless the text is valid UTF-8, contains no NUL, and is within LIMIT_TEXT_BYTES. */
MUST_USE navpack_status utf8_check(span text, navpack_error *error);

static inline bool utf8_is_high_surrogate(int32_t unit)
{
    return unit >= 0xd800 && unit < 0xdc00;
}

static inline bool utf8_is_low_surrogate(int32_t unit)
{
    return unit >= 0xdc00 && unit < 0xe000;
}

#endif
