/* Creating errors and propagating them to the caller. Everything here accepts a NULL `error`. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdarg.h>

#include "base/common.h"

/* Evaluates `call`. If its status is not NAVPACK_OK, returns that status from the enclosing
 * function. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const navpack_status tried = (call);                                                       \
        if (tried != NAVPACK_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

/* Like TRY, but also prefixes the error message with a location, given as a printf format:
 * TRY_AT(parse(...), error, "%s", path). */
#define TRY_AT(call, error, ...)                                                                   \
    do {                                                                                           \
        const navpack_status tried = (call);                                                       \
        if (tried != NAVPACK_OK) {                                                                 \
            error_prefix(error, __VA_ARGS__);                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Each of these fills in `error` and evaluates to the status code: `return FAIL_DATA(error, ...)`.
 * They are macros so that the compiler and the static analyzer can see which code is returned. */
#define FAIL(error, code, ...) (error_format(error, code, __VA_ARGS__), code)
#define FAIL_DATA(error, ...) FAIL(error, NAVPACK_ERROR_DATA, __VA_ARGS__)
#define FAIL_USAGE(error, ...) FAIL(error, NAVPACK_ERROR_USAGE, __VA_ARGS__)
#define FAIL_MEMORY(error) FAIL(error, NAVPACK_ERROR_MEMORY, "out of memory")

/* Sets the error's code and message. Control characters become '?', so that the message is a single
 * line and is safe to print on a terminal. */
void error_format(navpack_error *error, navpack_status code, const char *format, ...)
    PRINTF_LIKE(3);

/* Inserts the formatted text and ": " before the message, usually to add a file name or a
 * location. */
void error_prefix(navpack_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Appends the formatted text to the message. */
void error_append(navpack_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Formats a message that is not an error, such as a warning, by the same rules as error_format. */
void error_format_line(char *out, size_t size, const char *format, va_list arguments);

/* Code that only probes a file, or that prepares a warning, treats any failure as "no". A failed
 * allocation there would pass for bad input, or silently change the result. So each thread
 * remembers that it ran out of memory, much as a buffer does, and a unit of work checks at its end.
 *
 * memory_failure_note records a failure. FAIL_MEMORY, arenas and buffers all call it.
 * memory_failure_reset starts a unit of work. memory_failure_check returns NAVPACK_ERROR_MEMORY if
 * this thread has recorded a failure since then, and otherwise `status`. */
void memory_failure_note(void);
void memory_failure_reset(void);
MUST_USE navpack_status memory_failure_check(navpack_status status, navpack_error *error);

#endif
