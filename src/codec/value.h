/* The tree of values that both the JSON parser and the pickle reader produce, and functions that
 * read it with type checks. A NULL value pointer stands for a missing value.
 *
 * Errors say what was expected and what was found. Callers add the location. */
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
    VALUE_FOREIGN, /* a pickle_node: see codec/pickle.h */
} value_kind;

typedef struct value {
    value_kind kind;
    bool whole;   /* for a number or bool: `integer` holds its exact value */
    uint8_t bits; /* 16 or 32 for a NumPy float of that size; otherwise 0 */
    /* The length of a text in bytes, or the number of `items`. In a dict, keys and values alternate
     * in `items`, so this is twice the number of members. */
    size_t count;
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
        const char *text; /* for a number from JSON, its original text */
        void *foreign;
    };
} value;

/* Some JSON escapes cannot be stored in a UTF-8 C string: \u0000, and half of a surrogate pair. The
 * parser leaves such an escape in the text, with its backslash replaced by this byte, which never
 * occurs in UTF-8. */
#define VALUE_UNUSABLE_ESCAPE '\xff'

value value_from_integer(int64_t integer);
value value_from_real(double real);

/* Returns a description of the value's kind for messages, such as "a list" or "text". */
const char *value_describe(const value *item);

static inline bool value_is(const value *item, value_kind kind)
{
    return item && item->kind == kind;
}

/* Returns whether the value is null or NaN. pandas writes NaN for an absent value. */
bool value_is_null_or_nan(const value *item);

MUST_USE navpack_status value_expect(const value *item, value_kind kind, navpack_error *error);

/* Returns the member with exactly this key, or NULL. Use this for files that navpack wrote. */
const value *value_find(const value *dict, const char *key);

/* Looks up a key in a file that a user wrote. If no key matches exactly, accepts one that differs
 * in letter case or surrounding white space. Two equally good matches are an error. Sets `*out` to
 * NULL if the key is absent or its value is null. */
MUST_USE navpack_status value_member(const value *dict, const char *key, const value **out,
                                     navpack_error *error);

/* Like value_member, but never fails. Returns NULL if `dict` is not a dict, and the last match if
 * the key is duplicated. */
const value *value_peek(const value *dict, const char *key);

/* Like value_member, but an absent key or a null value is an error. */
MUST_USE navpack_status value_require(const value *dict, const char *key, const value **out,
                                      navpack_error *error);

/* Reads a text value. Fails unless it is valid UTF-8 without a NUL, within LIMIT_TEXT_BYTES. */
MUST_USE navpack_status value_text(const value *item, const char **out, navpack_error *error);

/* Read a finite number and a whole number. Both also accept text that contains such a number. */
MUST_USE navpack_status value_finite(const value *item, double *out, navpack_error *error);
MUST_USE navpack_status value_integer(const value *item, int64_t *out, navpack_error *error);

/* For a value from JSON: returns a string's contents, or a number or bool as it was written.
 * Returns NULL for any other kind of value. */
const char *value_scalar_text(const value *item);

#endif
