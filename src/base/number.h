/* Numbers to and from text, whatever the calling program's locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h> /* last, since it adds to the headers before it */
#endif

#include "base/common.h"

enum { NUMBER_TEXT_SIZE = 32 };

/* The "C" locale. */
locale_t number_locale(void);

/* Each reads all of `text` as one decimal number, with spaces allowed around it. */
MUST_USE bool number_parse_integer(const char *text, int64_t *out);
MUST_USE bool number_parse_unsigned(const char *text, uint64_t *out);
MUST_USE bool number_parse_real(const char *text, double *out);

/* Writes few digits, but enough to read back as `number`. Returns `out`. */
const char *number_format(char out[NUMBER_TEXT_SIZE], double number);

/* "1,234,567". Returns `out`. */
const char *number_format_count(char out[NUMBER_TEXT_SIZE], uint64_t count);

/* "1.2 MB". Returns `out`. */
const char *number_format_bytes(char out[NUMBER_TEXT_SIZE], uint64_t bytes);

/* Cuts toward zero, and saturates. */
static inline int64_t number_truncate(double number)
{
    if (number >= 0x1p63)
        return INT64_MAX;
    return number > -0x1p63 ? (int64_t)number : INT64_MIN;
}

#endif
