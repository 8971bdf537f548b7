#include "reader/options.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"

static const navpack_reader_options initial = NAVPACK_READER_OPTIONS_INIT;

int64_t reader_option_get(const reader_option *option, const navpack_reader_options *options)
{
    assert(option->kind <= TAKES_BITS);
    const void *member = (const char *)options + option->offset;
    switch (option->size) {
    case sizeof(bool): return *(const bool *)member;
    case sizeof(int32_t): return *(const int32_t *)member;
    default: return *(const int64_t *)member;
    }
}

static void reader_option_set(const reader_option *option, navpack_reader_options *options,
                              int64_t number)
{
    assert(option->kind <= TAKES_BITS);
    memcpy((char *)options + option->offset, &number, option->size);
}

static navpack_status fail_range(const char *name, const char *found, int64_t min, uint64_t max,
                                 navpack_error *error)
{
    return FAIL_USAGE(error, "%s must be from %" PRId64 " to %" PRIu64 ", found %.80s", name, min,
                      max, found);
}

navpack_status reader_option_check_range(const char *name, int64_t number, int64_t min, int64_t max,
                                         navpack_error *error)
{
    if (number >= min && number <= max)
        return NAVPACK_OK;
    char found[NUMBER_TEXT_SIZE];
    snprintf(found, sizeof found, "%" PRId64, number);
    return fail_range(name, found, min, (uint64_t)max, error);
}

static navpack_status fail_choice(const reader_option *option, navpack_error *error)
{
    const bool several = option->kind == TAKES_BITS;
    error_format(error, NAVPACK_ERROR_USAGE, "%s %s '%s'", option->name,
                 several ? "takes" : "must be", option->choices->name);
    for (const reader_choice *choice = option->choices + 1; choice->name; choice++) {
        const char *last_separator = several ? " and " : " or ";
        error_append(error, "%s'%s'", choice[1].name ? ", " : last_separator, choice->name);
    }
    return NAVPACK_ERROR_USAGE;
}

static navpack_status check_choices(const reader_option *option, int64_t number,
                                    navpack_error *error)
{
    for (const reader_choice *choice = option->choices; choice->name; choice++) {
        if (option->kind == TAKES_BITS ? (number &= ~choice->value) == 0 : number == choice->value)
            return NAVPACK_OK;
    }
    return fail_choice(option, error);
}

static navpack_status parse_choice(const reader_option *option, navpack_reader_options *options,
                                   const char *name, navpack_error *error)
{
    const int64_t chosen = option->kind == TAKES_BITS ? reader_option_get(option, options) : 0;
    for (const reader_choice *choice = option->choices; choice->name; choice++) {
        if (strcmp(choice->name, name) == 0) {
            reader_option_set(option, options, chosen | choice->value);
            return NAVPACK_OK;
        }
    }
    const navpack_status status = fail_choice(option, error);
    error_append(error, ", found '%.80s'", name);
    return status;
}

navpack_status reader_option_parse(const reader_option *option, navpack_reader_options *options,
                                   const char *text, navpack_error *error)
{
    int64_t number;
    uint64_t bits;
    if (option->choices)
        return parse_choice(option, options, text, error);
    if (option->kind == TAKES_UNSIGNED) {
        if (!number_parse_unsigned(text, &bits))
            return fail_range(option->name, text, 0, UINT64_MAX, error);
        number = (int64_t)bits;
    } else {
        const int64_t max = option->kind == TAKES_FLAG ? 1 : option->max;
        if (!number_parse_integer(text, &number))
            return fail_range(option->name, text, option->min, (uint64_t)max, error);
        TRY(reader_option_check_range(option->name, number, option->min, max, error));
    }
    reader_option_set(option, options, number);
    return NAVPACK_OK;
}

/* An optional option is not given if it has its initial value. If that value is -1, any negative
 * number means the same. */
static bool is_given(const reader_option *option, int64_t number)
{
    const int64_t absent = reader_option_get(option, &initial);
    return !(option->traits & READER_OPTIONAL) || (absent < 0 ? number >= 0 : number != absent);
}

static navpack_status complete_integer(const reader_option *option, navpack_reader_options *options,
                                       const pack_settings *pack, navpack_error *error)
{
    const int64_t number = reader_option_get(option, options);
    if (!is_given(option, number)) {
        if (option->fallback)
            reader_option_set(option, options, option->fallback(pack));
        return NAVPACK_OK;
    }
    if (option->kind == TAKES_INTEGER)
        return reader_option_check_range(option->name, number, option->min, option->max, error);
    return option->choices ? check_choices(option, number, error) : NAVPACK_OK;
}

static navpack_status check_reals(const reader_option *option,
                                  const navpack_reader_options *options, navpack_error *error)
{
    const double *numbers = (const void *)((const char *)options + option->offset);
    for (const double *at = numbers; at < numbers + option->size / sizeof *at; at++) {
        if (*at >= (double)option->min && *at <= (double)option->max)
            continue;
        if (option->max == INT64_MAX)
            return FAIL_USAGE(error, "%s must be finite, and not negative; found %g", option->name,
                              *at);
        return FAIL_USAGE(error, "%s must be from %" PRId64 " to %" PRId64 ", found %g",
                          option->name, option->min, option->max, *at);
    }
    return NAVPACK_OK;
}

static bool is_zero(const reader_option *option, const navpack_reader_options *options)
{
    return memcmp((const char *)options + option->offset, &(int64_t){0}, option->size) == 0;
}

static navpack_status complete_all(const reader_option *table, navpack_reader_options *options,
                                   const pack_settings *pack, navpack_error *error)
{
    for (const reader_option *option = table; option->name; option++) {
        if (option->kind <= TAKES_BITS)
            TRY(complete_integer(option, options, pack, error));
        else if (option->kind == TAKES_REALS)
            TRY(check_reals(option, options, error));
        else if (option->kind == TAKES_GROUP && !is_zero(option->members, options))
            TRY(complete_all(option->members, options, pack, error));
    }
    return NAVPACK_OK;
}

navpack_status reader_options_complete(navpack_reader_options *out,
                                       const navpack_reader_options *given,
                                       const pack_settings *pack, navpack_error *error)
{
    given = given ? given : &initial;
    if (given->struct_size <= offsetof(navpack_reader_options, reserved))
        return FAIL_USAGE(error, "the options must start as NAVPACK_READER_OPTIONS_INIT");
    if (given->struct_size > sizeof *out)
        return FAIL_USAGE(error, "the program was built for a later navpack than this one, %s",
                          navpack_version());
    *out = initial;
    memcpy(out, given, given->struct_size);
    return complete_all(reader_option_table, out, pack, error);
}
