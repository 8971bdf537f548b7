/* Parses and formats numbers in the "C" locale, whatever locale the calling program has set. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h> /* must come last: it extends the headers above */
#endif

#include "base/common.h"

enum { NUMBER_TEXT_SIZE = 32 };

/* Returns the "C" locale, which is created once and shared by all threads. */
locale_t number_locale(void);

/* Each of these parses all of `text` as one decimal number, and returns false if it is anything
 * else. White space around the number is allowed. */
MUST_USE bool number_parse_integer(const char *text, int64_t *out);
MUST_USE bool number_parse_unsigned(const char *text, uint64_t *out);
MUST_USE bool number_parse_real(const char *text, double *out);

/* Formats `number` with the lowest precision, from 15 to 17 digits, that parses back to the same
 * value. Trailing zeros are omitted. Returns `out`. */
const char *number_format(char out[NUMBER_TEXT_SIZE], double number);

/* Formats a count with thousands separators, such as "1,234,567". Returns `out`. */
const char *number_format_count(char out[NUMBER_TEXT_SIZE], uint64_t count);

/* Formats a size in decimal units, such as "1.2 MB". Returns `out`. */
const char *number_format_bytes(char out[NUMBER_TEXT_SIZE], uint64_t bytes);

/* Converts to an integer, rounding toward zero and clamping to the range of int64_t. */
static inline int64_t number_truncate(double number)
{
    if (number >= 0x1p63)
        return INT64_MAX;
    return number > -0x1p63 ? (int64_t)number : INT64_MIN;
}

#endif
