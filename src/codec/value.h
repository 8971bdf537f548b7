/* The tree that both the JSON and the pickle reader give, and checked ways to read it.
 *
 * Errors say what was expected and what was found; callers add the place. */
#ifndef CODEC_VALUE_H
#define CODEC_VALUE_H

#include "base/error.h"

typedef enum value_kind {
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_NUMBER,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_DICT,
    VALUE_FOREIGN, /* only its decoder knows what it is */
} value_kind;

typedef struct value {
    value_kind kind;
    bool whole;   /* a number or bool that `integer` holds exactly */
    uint8_t bits; /* 16 or 32 for a NumPy float of that size, else 0 */
    size_t count; /* a text's bytes; a list's items; a dict's keys and values, which alternate */
    union {
        struct {
            double real;
            int64_t integer;
        };
        struct {
            struct value **items;
            size_t capacity;
        };
    };
    union {
        const char *text; /* also a JSON number as it was written */
        void *foreign;
    };
} value;

/* In JSON text, takes the place of the backslash of an escape that UTF-8 in a C string cannot
 * hold: \u0000, or half a surrogate pair. UTF-8 itself never has this byte. */
#define VALUE_UNUSABLE_ESCAPE '\xff'

value value_from_integer(int64_t integer);
value value_from_real(double real);

/* "a list", "text" and so on. Here and below, a NULL value is one that is missing. */
const char *value_describe(const value *item);

static inline bool value_is(const value *item, value_kind kind)
{
    return item && item->kind == kind;
}

/* Null, or NaN, which pandas writes where a value is absent. */
bool value_is_gap(const value *item);

MUST_USE navpack_status value_expect(const value *item, value_kind kind, navpack_error *error);

/* For files that navpack wrote: the member with exactly this key, or NULL. */
const value *value_find(const value *dict, const char *key);

/* For files that people wrote: an exact key wins over one in another letter case or with stray
 * spaces, and a doubled key is an error. `*out` is NULL if the key is absent or holds null. */
MUST_USE navpack_status value_member(const value *dict, const char *key, const value **out,
                                     navpack_error *error);

/* The same for any value, with no error: a key that is doubled is there all the same. */
const value *value_peek(const value *dict, const char *key);

/* As value_member, but absence is an error. */
MUST_USE navpack_status value_require(const value *dict, const char *key, const value **out,
                                      navpack_error *error);

/* Valid UTF-8 with no NUL, up to LIMIT_TEXT_BYTES. */
MUST_USE navpack_status value_text(const value *item, const char **out, navpack_error *error);

/* These two also take a number in quotes. */
MUST_USE navpack_status value_finite(const value *item, double *out, navpack_error *error);
MUST_USE navpack_status value_integer(const value *item, int64_t *out, navpack_error *error);

/* JSON text as it is, or a JSON number or bool as it was written; else NULL. */
const char *value_scalar_text(const value *item);

#endif
