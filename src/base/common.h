/* Basic macros and types that every module uses. */
#ifndef BASE_COMMON_H
#define BASE_COMMON_H

#include <string.h>

#include <navpack/common.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "navpack reads and writes packs in the machine's byte order, which must be little-endian"
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, low, high) MIN(MAX(x, low), high)
#define DIVIDE_UP(a, b) ((a) / (b) + ((a) % (b) != 0))
#define ROUND_UP(a, b) (DIVIDE_UP(a, b) * (b))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define CACHE_LINE ((size_t)64)

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* A read-only range of bytes. A span does not own its memory. */
typedef struct span {
    const void *data;
    size_t size;
} span;

static inline span span_of(const char *text)
{
    return (span){text, strlen(text)};
}

static inline bool spans_equal(span a, span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

#endif
