#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/run_builder.h"
#include "source/registry.h"

enum { HELP_COLUMN = 26 };

static void print_group(const char *only_for)
{
    for (const option *entry = build_option_table(); entry->name; entry++) {
        if (entry->only_for != only_for)
            continue;
        const int width =
            printf("  --%s %s", entry->name, entry->placeholder ? entry->placeholder : "");
        printf("%s%*s%s", width < HELP_COLUMN ? "" : "\n",
               HELP_COLUMN - (width < HELP_COLUMN ? width : 0), "", entry->help);
        if (entry->initial)
            printf(" (default: %s)", entry->initial);
        putchar('\n');
    }
    putchar('\n');
}

static void print_options(void)
{
    puts("Options:");
    print_group(NULL);
    for (const source_kind *const *kind = source_kinds; *kind; kind++) {
        if ((*kind)->options) {
            printf("For %s:\n", (*kind)->plural);
            print_group((*kind)->plural);
        }
    }
    puts("SOURCE is one of:");
    for (const source_kind *const *kind = source_kinds; *kind; kind++)
        printf("  %s\n", (*kind)->description);
    putchar('\n');
}

static navpack_status parse(navpack_builder *builder, char **arguments, navpack_error *error)
{
    static const char *const positionals[] = {"data-dir", "out-path"};
    argument_reader line = {.next = arguments};
    for (size_t count = 0; arguments_next(&line);) {
        bool takes_value = true;
        if (!line.name[0] && count == COUNT_OF(positionals))
            return FAIL_USAGE(error, "unexpected argument \"%s\"", line.text);
        const char *name = line.name[0] ? line.name : positionals[count++];
        TRY(options_takes_value(name, &takes_value, error));
        if (takes_value)
            TRY(arguments_take_value(&line, error));
        TRY(navpack_builder_set(builder, name, line.text ? line.text : "true", error));
    }
    return NAVPACK_OK;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    return run_builder(parse, arguments, false, error);
}

const command command_build = {
    .name = "build",
    .arguments = "SOURCE OUT [OPTIONS]",
    .purpose = "Pack a corpus into the folder OUT",
    .print_options = print_options,
    .details = "Flags override --cfg. The options of the reference's trainer are ignored.\n\n"
               "Examples:\n"
               "  navpack build workspace pack --batch-size 64 --max-len 40\n"
               "  navpack build records.jsonl pack --connect --image-store png\n"
               "  navpack build --cfg trainer.yaml --compat\n",
    .run = run,
};
