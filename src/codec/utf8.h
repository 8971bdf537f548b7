/* Code points in UTF-8. */
#ifndef CODEC_UTF8_H
#define CODEC_UTF8_H

#include "base/buffer.h"

/* Reads the code point at `*at` and moves past it. A malformed byte gives -1 and moves by one. */
int32_t utf8_next(const char **at, const char *end);

/* A surrogate is written as such, so that utf8_check finds it later. */
void utf8_put(buffer *out, int32_t code);

/* As Python's str.isspace. */
bool utf8_is_space(int32_t code);

/* As Python's str.strip. */
span utf8_trim(span text);

/* Fails unless the text is valid, has no NUL, and is within LIMIT_TEXT_BYTES. */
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
