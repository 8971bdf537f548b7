#include "codec/value.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "base/number.h"
#include "codec/utf8.h"

static const char *const kind_names[] = {
    [VALUE_NULL] = "null",
    [VALUE_BOOL] = "true or false",
    [VALUE_NUMBER] = "a number",
    [VALUE_TEXT] = "text",
    [VALUE_LIST] = "a list",
    [VALUE_DICT] = "an object with keys",
    [VALUE_FOREIGN] = "a Python object",
};

value value_from_integer(int64_t integer)
{
    return (value){
        .kind = VALUE_NUMBER, .whole = true, .real = (double)integer, .integer = integer};
}

value value_from_real(double real)
{
    const bool whole = fabs(real) <= 0x1p53 && real == trunc(real);
    return (value){
        .kind = VALUE_NUMBER, .whole = whole, .real = real, .integer = whole ? (int64_t)real : 0};
}

const char *value_describe(const value *item)
{
    return item ? kind_names[item->kind] : "nothing";
}

bool value_is_null_or_nan(const value *item)
{
    return value_is(item, VALUE_NULL) || (value_is(item, VALUE_NUMBER) && isnan(item->real));
}

navpack_status value_expect(const value *item, value_kind kind, navpack_error *error)
{
    if (!value_is(item, kind))
        return FAIL_DATA(error, "expected %s, found %s", kind_names[kind], value_describe(item));
    return NAVPACK_OK;
}

/* Ordered from worst to best. A loose match ignores letter case and surrounding white space. */
typedef enum key_match { NO_MATCH, LOOSE_MATCH, EXACT_MATCH } key_match;

static key_match compare_key(const value *key, const char *wanted, size_t length)
{
    if (key->kind != VALUE_TEXT || key->count < length)
        return NO_MATCH;
    if (key->count == length && memcmp(key->text, wanted, length) == 0)
        return EXACT_MATCH;
    /* A shortcut: most keys can be ruled out by their first letter. */
    if (key->text[0] > ' ' && (key->text[0] | 0x20) != (wanted[0] | 0x20))
        return NO_MATCH;
    const span trimmed = utf8_trim((span){key->text, key->count});
    const bool same =
        trimmed.size == length && strncasecmp_l(trimmed.data, wanted, length, number_locale()) == 0;
    return same ? LOOSE_MATCH : NO_MATCH;
}

const value *value_find(const value *dict, const char *key)
{
    for (size_t i = 0; value_is(dict, VALUE_DICT) && i < dict->count; i += 2) {
        if (value_is(dict->items[i], VALUE_TEXT) && strcmp(dict->items[i]->text, key) == 0)
            return dict->items[i + 1];
    }
    return NULL;
}

navpack_status value_member(const value *dict, const char *key, const value **out,
                            navpack_error *error)
{
    *out = NULL;
    TRY(value_expect(dict, VALUE_DICT, error));
    const size_t length = strlen(key);
    key_match best = NO_MATCH;
    bool duplicated = false;
    for (size_t i = 0; i < dict->count; i += 2) {
        const key_match match = compare_key(dict->items[i], key, length);
        if (match == NO_MATCH || match < best)
            continue;
        duplicated = match == best;
        best = match;
        *out = dict->items[i + 1]->kind == VALUE_NULL ? NULL : dict->items[i + 1];
    }
    return duplicated ? FAIL_DATA(error, "the key \"%s\" appears twice", key) : NAVPACK_OK;
}

const value *value_peek(const value *dict, const char *key)
{
    const value *member = NULL;
    const navpack_status status = value_member(dict, key, &member, NULL);
    (void)status;
    return member;
}

navpack_status value_require(const value *dict, const char *key, const value **out,
                             navpack_error *error)
{
    TRY(value_member(dict, key, out, error));
    return *out ? NAVPACK_OK : FAIL_DATA(error, "\"%s\" is missing", key);
}

navpack_status value_text(const value *item, const char **out, navpack_error *error)
{
    TRY(value_expect(item, VALUE_TEXT, error));
    const char *escape = memchr(item->text, VALUE_UNUSABLE_ESCAPE, item->count);
    if (escape && strncmp(escape + 1, "u0000", 5) == 0)
        return FAIL_DATA(error, "the text holds a NUL character (\\u0000)");
    if (escape && escape[1] == 'u')
        return FAIL_DATA(error, "the text holds half a surrogate pair (\\%.5s)", escape + 1);
    *out = item->text;
    return utf8_check((span){item->text, item->count}, error);
}

static navpack_status read_number(const value *item, value *out, navpack_error *error)
{
    if (!value_is(item, VALUE_TEXT)) {
        TRY(value_expect(item, VALUE_NUMBER, error));
        *out = *item;
        return NAVPACK_OK;
    }
    const char *text;
    int64_t integer;
    double real;
    TRY(value_text(item, &text, error));
    if (number_parse_integer(text, &integer))
        *out = value_from_integer(integer);
    else if (number_parse_real(text, &real))
        *out = value_from_real(real);
    else
        return FAIL_DATA(error, "expected a number, found the text \"%.40s\"", text);
    return NAVPACK_OK;
}

navpack_status value_finite(const value *item, double *out, navpack_error *error)
{
    value number;
    TRY(read_number(item, &number, error));
    if (!isfinite(number.real))
        return FAIL_DATA(error, "expected a finite number, found %s",
                         isnan(number.real) ? "NaN" : "infinity");
    *out = number.real;
    return NAVPACK_OK;
}

navpack_status value_integer(const value *item, int64_t *out, navpack_error *error)
{
    value number;
    TRY(read_number(item, &number, error));
    if (!number.whole)
        return FAIL_DATA(error, "expected a whole number of at most 18 digits, found %g",
                         number.real);
    *out = number.integer;
    return NAVPACK_OK;
}

const char *value_scalar_text(const value *item)
{
    if (value_is(item, VALUE_BOOL))
        return item->integer ? "true" : "false";
    return value_is(item, VALUE_TEXT) || value_is(item, VALUE_NUMBER) ? item->text : NULL;
}
