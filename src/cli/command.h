/* The subcommands. Each has a file of its name. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdio.h>

#include "base/error.h"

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
    command_score, command_verify, command_merge;

#endif
