/* The navpack command: runs a subcommand or prints help, and turns errors into exit codes. */
#include "base/suggest.h"
#include "cli/command.h"
#include "os/interrupt.h"
#include "os/system_error.h"

enum { EXIT_DIFFERENT = 1, EXIT_BAD_DATA = 1, EXIT_BAD_USAGE = 2 };

static const command *const commands[] = {&command_build, &command_info,   &command_dump,
                                          &command_vocab, &command_show,   &command_score,
                                          &command_diff,  &command_verify, &command_merge};

static void print_overview(FILE *to)
{
    fputs("navpack packs navigation instructions, paths and maps into batches for training.\n\n"
          "Usage: navpack COMMAND [ARGUMENTS]\n\n",
          to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-8s%s\n", commands[i]->name, commands[i]->purpose);
    fputs("\nExamples:\n"
          "  navpack build workspace pack --batch-size 64 --max-len 40\n"
          "  navpack info pack\n\n"
          "`navpack COMMAND --help` describes a command. `navpack --version` prints the version.\n",
          to);
}

static void print_help(const command *chosen)
{
    printf("Usage: navpack %s %s\n\n%s.\n\n", chosen->name, chosen->arguments, chosen->purpose);
    if (chosen->print_options)
        chosen->print_options();
    fputs(chosen->details, stdout);
}

static bool is_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static bool asks_for_help(char **arguments)
{
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
        if (is_help(*arguments))
            return true;
    }
    return false;
}

static navpack_status dispatch(char **arguments, navpack_error *error)
{
    const bool help_first = is_help(arguments[0]) || strcmp(arguments[0], "help") == 0;
    const char *name = arguments[help_first];
    if (!name) {
        print_overview(stdout);
        return NAVPACK_OK;
    }
    if (strcmp(name, "--version") == 0) {
        printf("navpack %s\n", navpack_version());
        return NAVPACK_OK;
    }
    suggestion best = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        suggestion_consider(&best, commands[i]->name);
        if (strcmp(name, commands[i]->name) != 0)
            continue;
        if (!help_first && !asks_for_help(arguments + 1))
            return commands[i]->run(arguments + 1, error);
        print_help(commands[i]);
        return NAVPACK_OK;
    }
    return FAIL_USAGE(error, "unknown command \"%.80s\"; the nearest is \"%s\"", name,
                      best.nearest);
}

int main(int count, char **arguments)
{
    if (count < 2) {
        print_overview(stderr);
        return EXIT_BAD_USAGE;
    }
    interrupt_ignore_file_size_limit();

    navpack_error error;
    navpack_status status = dispatch(arguments + 1, &error);
    if (status >= NAVPACK_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = FAIL_SYSTEM(&error, "write", "standard output");
    if (status >= NAVPACK_OK)
        return status == COMMAND_FOUND_DIFFERENCES ? EXIT_DIFFERENT : 0;
    fprintf(stderr, "navpack: error: %s\n", error.message);
    /* If a signal stopped the work, die of that signal, so that the calling shell sees it. */
    interrupt_raise();
    return status == NAVPACK_ERROR_USAGE ? EXIT_BAD_USAGE : EXIT_BAD_DATA;
}
