/* Making errors and passing them up. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdarg.h>

#include "base/common.h"

/* Returns from the enclosing function unless `call` gives NAVPACK_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const navpack_status tried = (call);                                                       \
        if (tried != NAVPACK_OK)                                                                   \
            return tried;                                                                          \
    } while (0)

/* The same, putting a place before the error's message: TRY_AT(parse(..), error, "%s", path). */
#define TRY_AT(call, error, ...)                                                                   \
    do {                                                                                           \
        const navpack_status tried = (call);                                                       \
        if (tried != NAVPACK_OK) {                                                                 \
            error_prefix(error, __VA_ARGS__);                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Each fills in the error and evaluates to its code, where the compiler can see it. */
#define FAIL(error, code, ...) (error_format(error, code, __VA_ARGS__), code)
#define FAIL_DATA(error, ...) FAIL(error, NAVPACK_ERROR_DATA, __VA_ARGS__)
#define FAIL_USAGE(error, ...) FAIL(error, NAVPACK_ERROR_USAGE, __VA_ARGS__)
#define FAIL_MEMORY(error) FAIL(error, NAVPACK_ERROR_MEMORY, "out of memory")

/* Control characters become '?', so a message is one line and safe on a terminal. */
void error_format(navpack_error *error, navpack_status code, const char *format, ...)
    PRINTF_LIKE(3);

/* Puts "PLACE: " before the message. */
void error_prefix(navpack_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Adds to the end of the message. */
void error_append(navpack_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Formats any other message in the same way. */
void error_format_line(char *out, size_t size, const char *format, va_list arguments);

#endif
