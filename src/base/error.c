#include "base/error.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"

enum { MESSAGE_SIZE = sizeof(((navpack_error *)0)->message), MAX_CAUSE_BYTES = 768 };

/* Replaces C0 and C1 control characters with '?'. Messages quote the input, which could otherwise
 * send escape sequences to the user's terminal. */
static void make_printable(char *message)
{
    for (unsigned char *byte = (unsigned char *)message; *byte; byte++) {
        if (*byte < 0x20 || *byte == 0x7f)
            *byte = '?';
        else if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0)
            byte[0] = byte[1] = '?';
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
    if (code == NAVPACK_ERROR_MEMORY)
        memory_failure_note();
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
    char prefix[4 * MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    error_format_line(prefix, sizeof prefix, format, arguments);
    va_end(arguments);

    /* If the result is too long, drop the start of the prefix. The cause and the end of a path are
     * the most useful parts. */
    const navpack_error cause = *error;
    const size_t length = strlen(prefix);
    const size_t room = MESSAGE_SIZE - MIN(strlen(cause.message) + sizeof "...: ", MAX_CAUSE_BYTES);
    const size_t cut = length > room ? length - room : 0;
    error_format(error, cause.code, "%s%s: %s", cut ? "..." : "", prefix + cut, cause.message);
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

static _Thread_local bool memory_failed;

void memory_failure_note(void)
{
    memory_failed = true;
}

void memory_failure_reset(void)
{
    memory_failed = false;
}

navpack_status memory_failure_check(navpack_status status, navpack_error *error)
{
    const bool keeps_status = status == NAVPACK_ERROR_MEMORY || status == NAVPACK_ERROR_CANCELLED;
    return memory_failed && !keeps_status ? FAIL_MEMORY(error) : status;
}
