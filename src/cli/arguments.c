#include "cli/arguments.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/suggest.h"

/* Removes an option's leading dashes, and expands -o and -q. */
static const char *long_name(const char *argument)
{
    if (strcmp(argument, "-o") == 0)
        return "output";
    return strcmp(argument, "-q") == 0 ? "quiet" : argument + 1 + (argument[1] == '-');
}

bool arguments_next(argument_reader *line)
{
    if (*line->next && !line->only_positional && strcmp(*line->next, "--") == 0) {
        line->only_positional = true;
        line->next++;
    }
    const char *argument = *line->next;
    if (!argument)
        return false;
    line->next++;
    line->name[0] = '\0';
    line->text = argument;
    if (line->only_positional || argument[0] != '-' || argument[1] == '\0')
        return true;

    const char *name = long_name(argument);
    const size_t length = MAX(strcspn(name, "="), 1);
    snprintf(line->name, sizeof line->name, "%.*s", (int)MIN(length, sizeof line->name - 1), name);
    line->text = name[length] == '=' ? name + length + 1 : NULL;
    return true;
}

navpack_status arguments_take_value(argument_reader *line, navpack_error *error)
{
    if (!line->text && *line->next && strncmp(*line->next, "--", 2) != 0)
        line->text = *line->next++;
    return line->text ? NAVPACK_OK : FAIL_USAGE(error, "--%s needs a value", line->name);
}

static navpack_status parse_option(argument_reader *line, const pack_option *options,
                                   navpack_error *error)
{
    suggestion best = {.typed = line->name};
    suggestion_consider(&best, "help");
    for (const pack_option *known = options; known->name; known++) {
        suggestion_consider(&best, known->name);
        if (!suggestion_same_name(line->name, known->name))
            continue;
        if (known->is_flag) {
            if (line->text)
                return FAIL_USAGE(error, "--%s takes no value", known->name);
            *known->value = "";
            return NAVPACK_OK;
        }
        TRY(arguments_take_value(line, error));
        if (known->values)
            string_list_add(known->values, span_of(line->text));
        else
            *known->value = line->text;
        return NAVPACK_OK;
    }
    error_format(error, NAVPACK_ERROR_USAGE, "unknown option %s%s", line->name[1] ? "--" : "-",
                 line->name);
    suggestion_advise(&best, error);
    return NAVPACK_ERROR_USAGE;
}

navpack_status arguments_parse_several(char **arguments, const pack_option *options,
                                       const char **given, size_t max_count, navpack_error *error)
{
    argument_reader line = {.next = arguments};
    size_t count = 0;
    memset(given, 0, max_count * sizeof *given);
    while (arguments_next(&line)) {
        if (line.name[0])
            TRY(parse_option(&line, options, error));
        else if (count == max_count)
            return FAIL_USAGE(error, "unexpected argument \"%s\"", line.text);
        else
            given[count++] = line.text;
    }
    return count > 0 ? NAVPACK_OK : FAIL_USAGE(error, "the pack's folder is missing; see --help");
}

navpack_status arguments_parse(char **arguments, const pack_option *options, const char **pack,
                               navpack_error *error)
{
    return arguments_parse_several(arguments, options, pack, 1, error);
}

navpack_status arguments_integer(const char *name, const char *text, int64_t min, int64_t *out,
                                 navpack_error *error)
{
    if (text && (!number_parse_integer(text, out) || *out < min))
        return FAIL_USAGE(error,
                          "--%s: expected a whole number of at least %" PRId64 ", found \"%.80s\"",
                          name, min, text);
    return NAVPACK_OK;
}

navpack_status arguments_real(const char *name, const char *text, double *out, navpack_error *error)
{
    if (text && (!number_parse_real(text, out) || isnan(*out)))
        return FAIL_USAGE(error, "--%s: expected a number, found \"%.80s\"", name, text);
    return NAVPACK_OK;
}
