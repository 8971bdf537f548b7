#include "base/option.h"

#include <inttypes.h>
#include <strings.h>

#include "base/limits.h"
#include "base/number.h"

static navpack_status parse_flag(const char *text, bool *out, navpack_error *error)
{
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strcasecmp_l(text, spellings[i], number_locale()) == 0) {
            *out = i % 2;
            return NAVPACK_OK;
        }
    }
    return FAIL_USAGE(error, "expected true or false, found \"%.80s\"", text);
}

static navpack_status check_allowed(const char *const *choices, int64_t number,
                                    navpack_error *error)
{
    for (const char *const *choice = choices; *choice; choice++) {
        int64_t allowed;
        if (number_parse_integer(*choice, &allowed) && allowed == number)
            return NAVPACK_OK;
    }
    error_format(error, NAVPACK_ERROR_USAGE, "expected %s", *choices);
    for (const char *const *choice = choices + 1; *choice; choice++)
        error_append(error, "%s%s", choice[1] ? ", " : " or ", *choice);
    error_append(error, ", found %" PRId64, number);
    return NAVPACK_ERROR_USAGE;
}

static navpack_status parse_integer(const option *entry, const char *text, int64_t *out,
                                    navpack_error *error)
{
    int64_t number;
    if (!number_parse_integer(text, &number))
        return FAIL_USAGE(error, "expected a whole number, found \"%.80s\"", text);
    if (entry->choices)
        TRY(check_allowed(entry->choices, number, error));
    if (number < entry->min || number > entry->max)
        return FAIL_USAGE(error,
                          "expected a number from %" PRId64 " to %" PRId64 ", found %" PRId64,
                          entry->min, entry->max, number);
    *out = number;
    return NAVPACK_OK;
}

static navpack_status parse_real(const char *text, double *out, navpack_error *error)
{
    double number;
    if (!number_parse_real(text, &number) || !(number >= 1e-30 && number <= 1e30))
        return FAIL_USAGE(error, "expected a number above 0, such as 108.94, found \"%.80s\"",
                          text);
    *out = number;
    return NAVPACK_OK;
}

static navpack_status parse_choice(const option *entry, const char *text, int64_t *out,
                                   navpack_error *error)
{
    for (int64_t i = 0; entry->choices[i]; i++) {
        if (strcmp(text, entry->choices[i]) == 0) {
            *out = i;
            return NAVPACK_OK;
        }
    }
    return FAIL_USAGE(error, "expected %s, found \"%.80s\"", entry->placeholder, text);
}

static navpack_status parse_shard(const char *text, shard_option *out, navpack_error *error)
{
    char index[NUMBER_TEXT_SIZE] = "";
    const size_t length = strcspn(text, "/");
    shard_option shard;
    memcpy(index, text, MIN(length, sizeof index - 1));
    if (!text[length] || !number_parse_integer(index, &shard.index) ||
        !number_parse_integer(text + length + 1, &shard.count) || shard.index < 0 ||
        shard.index >= shard.count || shard.count > LIMIT_SHARDS)
        return FAIL_USAGE(error,
                          "expected I/N, with I from 0 to N-1 and N up to %d; found \"%.80s\"",
                          LIMIT_SHARDS, text);
    *out = shard;
    return NAVPACK_OK;
}

navpack_status option_assign(const option *entry, void *options, const char *text,
                             navpack_error *error)
{
    void *member = (char *)options + entry->offset;
    switch (entry->kind) {
    case OPTION_FLAG: return parse_flag(text, member, error);
    case OPTION_INTEGER: return parse_integer(entry, text, member, error);
    case OPTION_REAL: return parse_real(text, member, error);
    case OPTION_CHOICE: return parse_choice(entry, text, member, error);
    case OPTION_SHARD: return parse_shard(text, member, error);
    case OPTION_TEXT: *(const char **)member = *text ? text : entry->initial; return NAVPACK_OK;
    default: return FAIL_USAGE(error, "one config file cannot name another");
    }
}
