/* Parses a subcommand's arguments.
 *
 * getopt_long is not used, because it would break command lines that work today. It needs every mix
 * of dashes and underscores listed as a separate name, and it takes the next option as the value
 * when a value is missing. It also accepts abbreviations, whose meaning a new option could
 * change. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "base/error.h"
#include "text/string_list.h"

/* An iterator over a command line. Set `next` to the NULL-terminated arguments, and zero the
 * rest. */
typedef struct argument_reader {
    char **next;
    bool only_positional; /* true after "--" */
    char name[96];        /* the option just read, without leading dashes; empty for a positional */
    const char *text;     /* the positional argument, or the text after the option's "=", or NULL */
} argument_reader;

/* Reads the next argument into `name` and `text`. Returns false at the end. */
bool arguments_next(argument_reader *line);

/* Sets `text` to the current option's value. If the option had no "=", this consumes the next
 * argument. */
MUST_USE navpack_status arguments_take_value(argument_reader *line, navpack_error *error);

/* An option of a command that reads a pack. If the option is given, `*value` is set to its text, or
 * to "" for a flag. */
typedef struct pack_option {
    const char *name;
    const char **value;
    bool is_flag;
    string_list *values; /* in place of `value`, for an option that may be repeated */
} pack_option;

/* Parses one positional argument, PACK, and these options. The last row of `options` has no
 * name. */
MUST_USE navpack_status arguments_parse(char **arguments, const pack_option *options,
                                        const char **pack, navpack_error *error);

/* Like arguments_parse, but takes from 1 to `max_count` positional arguments. Absent ones are set
 * to NULL in `given`. */
MUST_USE navpack_status arguments_parse_several(char **arguments, const pack_option *options,
                                                const char **given, size_t max_count,
                                                navpack_error *error);

/* Parses the value of the option `name` as an integer of at least `min`. Leaves `*out` unchanged if
 * `text` is NULL. */
MUST_USE navpack_status arguments_integer(const char *name, const char *text, int64_t min,
                                          int64_t *out, navpack_error *error);

/* The same for a number that is not NaN. */
MUST_USE navpack_status arguments_real(const char *name, const char *text, double *out,
                                       navpack_error *error);

#endif
