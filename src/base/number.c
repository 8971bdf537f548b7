#include "base/number.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

locale_t number_locale(void)
{
    static _Atomic(locale_t) shared;
    locale_t existing = shared;
    if (existing)
        return existing;
    const locale_t created = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!atomic_compare_exchange_strong(&shared, &existing, created))
        freelocale(created);
    return shared;
}

/* Returns whether strtol or strtod, which stopped at `end`, consumed all but trailing white
 * space. */
static bool parsed_whole(const char *text, const char *end)
{
    return end != text && end[strspn(end, " \t\r\n")] == '\0';
}

bool number_parse_integer(const char *text, int64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return errno == 0 && parsed_whole(text, end);
}

bool number_parse_unsigned(const char *text, uint64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return errno == 0 && parsed_whole(text, end) && !strchr(text, '-');
}

bool number_parse_real(const char *text, double *out)
{
    char *end;
    *out = strtod_l(text, &end, number_locale());
    return parsed_whole(text, end) && !strpbrk(text, "xX");
}

const char *number_format(char out[NUMBER_TEXT_SIZE], double number)
{
    const locale_t previous = uselocale(number_locale());
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out, NUMBER_TEXT_SIZE, "%.*g", digits, number);
        if (strtod(out, NULL) == number)
            break;
    }
    uselocale(previous);
    return out;
}

const char *number_format_count(char out[NUMBER_TEXT_SIZE], uint64_t count)
{
    char digits[NUMBER_TEXT_SIZE];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *cursor = out;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *cursor++ = ',';
        *cursor++ = digits[i];
    }
    *cursor = '\0';
    return out;
}

const char *number_format_bytes(char out[NUMBER_TEXT_SIZE], uint64_t bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    uint64_t tenths = (bytes + 50) / 100;
    for (; tenths >= 10000 && unit + 1 < COUNT_OF(units); unit++)
        tenths = (tenths + 500) / 1000;
    snprintf(out, NUMBER_TEXT_SIZE, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10, tenths % 10,
             units[unit]);
    return out;
}
