/* The subcommands. Each is defined in the file of the same name, and listed in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdio.h>

#include "base/error.h"

/* What `run` returns for an exit status of 1 that is no error, as `diff` has. */
#define COMMAND_FOUND_DIFFERENCES NAVPACK_END

typedef struct command {
    const char *name;
    const char *arguments;       /* the usage line, after the name */
    const char *purpose;         /* one line, for the list of commands */
    const char *details;         /* the rest of the command's --help */
    void (*print_options)(void); /* if not NULL, called by --help before it prints `details` */
    /* `arguments` are those after the subcommand's name, and end with NULL. */
    navpack_status (*run)(char **arguments, navpack_error *error);
} command;

extern const command command_build, command_info, command_dump, command_vocab, command_show,
    command_score, command_diff, command_verify, command_merge;

#endif
