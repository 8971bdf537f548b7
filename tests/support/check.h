/* cmocka, with what it needs included first. */
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <navpack/common.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Unlike cmocka's own assertions, this shows a static analyser that a failure does not return. */
#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s", #condition);                                                            \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_status(call, expected) assert_int_equal((int64_t)(call), (int64_t)(expected))
#define assert_ok(call) assert_status(call, NAVPACK_OK)

static inline void assert_mentions(const navpack_error *error, const char *text)
{
    if (!strstr(error->message, text) || strchr(error->message, '\n'))
        fail_msg("expected one line with \"%s\", found \"%s\"", text, error->message);
}

/* The same bytes for the same seed. */
static inline void fill_with_noise(uint8_t *out, size_t size, uint64_t seed)
{
    for (size_t i = 0; i < size; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        out[i] = (uint8_t)(seed >> 56);
    }
}

#endif
