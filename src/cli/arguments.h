/* Reads a subcommand's arguments. getopt_long cannot keep the spellings that users have: it wants
 * each mix of dashes and underscores listed as a name of its own, takes the next option for a
 * missing value, and guesses at abbreviations, which a later option could change the meaning of. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "base/error.h"

/* Walks a command line. */
typedef struct argument_reader {
    char **next;
    bool only_positional; /* after "--" */
    char name[96];        /* of the option just read, without dashes; empty for a positional */
    const char *text;     /* the positional, or what followed the option's "=", or NULL */
} argument_reader;

bool arguments_next(argument_reader *line);

/* Makes `text` the option's value, taking the next argument if need be. */
MUST_USE navpack_status arguments_take_value(argument_reader *line, navpack_error *error);

/* An option of a command that reads a pack. A flag's value becomes "". */
typedef struct pack_option {
    const char *name;
    const char **value;
    bool is_flag;
} pack_option;

/* Parses PACK and these options, which end with one that has no name. */
MUST_USE navpack_status arguments_parse(char **arguments, const pack_option *options,
                                        const char **pack, navpack_error *error);

/* The same for PACK and up to `most` - 1 more arguments, which are NULL where absent. */
MUST_USE navpack_status arguments_parse_several(char **arguments, const pack_option *options,
                                                const char **given, size_t most,
                                                navpack_error *error);

/* Leaves `*out` alone if `text` is NULL. */
MUST_USE navpack_status arguments_integer(const char *name, const char *text, int64_t least,
                                          int64_t *out, navpack_error *error);

#endif
