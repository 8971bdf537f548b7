/* What the subcommands share. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdio.h>

#include "base/buffer.h"

typedef struct command {
    const char *name;
    const char *arguments;
    const char *purpose;
    const char *details;         /* the rest of its --help */
    void (*print_options)(void); /* optional, before the details */
    /* `arguments` follow the subcommand's name, and end in NULL. */
    navpack_status (*run)(char **arguments, navpack_error *error);
} command;

extern const command command_build, command_info, command_dump, command_vocab, command_show,
    command_verify, command_merge;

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

/* Leaves `*out` alone if `text` is NULL. */
MUST_USE navpack_status arguments_integer(const char *name, const char *text, int64_t least,
                                          int64_t *out, navpack_error *error);

/* Replaces the file at `path` in one step, or writes to stdout if it is NULL or "-". */
MUST_USE navpack_status output_write(const char *path, const buffer *contents,
                                     navpack_error *error);

#endif
