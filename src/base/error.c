#include "base/error.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"

enum { MESSAGE_SIZE = sizeof(((navpack_error *)0)->message), LONGEST_CAUSE = 768 };

/* Replaces C0 and C1 controls, which a corpus could use to drive the terminal. */
static void make_printable(char *message)
{
    for (unsigned char *at = (unsigned char *)message; *at; at++) {
        if (*at < 0x20 || *at == 0x7f)
            *at = '?';
        else if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = '?';
    }
}

void error_format_line(char *out, size_t size, const char *format, va_list arguments)
{
    const locale_t previous = uselocale(number_locale());
    vsnprintf(out, size, format, arguments);
    uselocale(previous);
    make_printable(out);
}

void error_format(navpack_error *error, navpack_status code, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error_format_line(error->message, MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    error->code = code;
}

void error_prefix(navpack_error *error, const char *format, ...)
{
    if (!error)
        return;
    char place[4 * MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    error_format_line(place, sizeof place, format, arguments);
    va_end(arguments);

    /* The cause and the end of a path say the most, so a long place loses its start. */
    const navpack_error cause = *error;
    const size_t length = strlen(place);
    const size_t room = MESSAGE_SIZE - MIN(strlen(cause.message) + sizeof "...: ", LONGEST_CAUSE);
    const size_t cut = length > room ? length - room : 0;
    error_format(error, cause.code, "%s%s: %s", cut ? "..." : "", place + cut, cause.message);
}

void error_append(navpack_error *error, const char *format, ...)
{
    if (!error)
        return;
    const size_t length = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    error_format_line(error->message + length, MESSAGE_SIZE - length, format, arguments);
    va_end(arguments);
}
