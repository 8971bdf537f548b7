#include "base/suggest.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/run_builder.h"
#include "cli/summary.h"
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
        const size_t place = (size_t)(kind - source_kinds);
        if ((*kind)->options && registry_options_index(place) == place) {
            printf("For %s", (*kind)->plural);
            for (const char *const *usual = (*kind)->defaults; usual && *usual; usual += 2)
                printf("%s --%s=%s", usual == (*kind)->defaults ? ", which default to" : "",
                       usual[0], usual[1]);
            puts(":");
            print_group((*kind)->plural);
        }
    }
    puts("SOURCE is one of:");
    for (const source_kind *const *kind = source_kinds; *kind; kind++)
        printf("  %s\n", (*kind)->description);
    putchar('\n');
}

/* The folders that were given without a flag. */
typedef struct positionals {
    const char *texts[2];
    bool flag_follows[2][2]; /* for each of those, whether --data-dir or --out-path came later */
    size_t count;
} positionals;

static const char *const folder_flags[] = {"data-dir", "out-path"};

/* SOURCE and OUT may each be given by position or by name. Given both ways, the later one counts.
 */
static navpack_status place_folders(navpack_builder *builder, const positionals *given,
                                    navpack_error *error)
{
    const build_options *options = &builder->options;
    const char *const *named[] = {&options->data_dir, &options->out_path};
    /* A lone argument beside --data-dir is OUT, unless it is a file and a --cfg names OUT. */
    const size_t first = given->count == 1 && options_typed(options, named[0]) &&
                         !options_typed(options, named[1]) &&
                         !(options->out_path && file_kind_of(given->texts[0]) == FILE_REGULAR);
    for (size_t i = first; i < first + given->count; i++) {
        const char *text = given->texts[i - first];
        const bool flag_wins = given->flag_follows[i - first][i] && *named[i] && **named[i];
        if (options_typed(options, named[i]) && *named[i] && strcmp(*named[i], text) != 0) {
            navpack_error warning;
            error_format(&warning, NAVPACK_ERROR_USAGE,
                         "--%s is %s, but the argument in its place is %s; using %s, the later one",
                         folder_flags[i], *named[i], text, flag_wins ? *named[i] : text);
            summary_print_warning(warning.message);
        }
        if (!flag_wins)
            TRY(navpack_builder_set(builder, folder_flags[i], text, error));
    }
    return NAVPACK_OK;
}

static navpack_status parse(navpack_builder *builder, char **arguments, navpack_error *error)
{
    positionals given = {0};
    for (argument_reader line = {.next = arguments}; arguments_next(&line);) {
        bool takes_value;
        if (!line.name[0] && given.count == COUNT_OF(given.texts))
            return FAIL_USAGE(error, "unexpected argument \"%s\"", line.text);
        if (!line.name[0]) {
            given.texts[given.count++] = line.text;
            continue;
        }
        TRY(options_takes_value(line.name, &takes_value, error));
        if (takes_value)
            TRY(arguments_take_value(&line, error));
        TRY(navpack_builder_set(builder, line.name, line.text ? line.text : "true", error));
        for (size_t i = 0; i < given.count; i++) {
            for (size_t flag = 0; flag < COUNT_OF(folder_flags); flag++)
                given.flag_follows[i][flag] |= suggestion_same_name(line.name, folder_flags[flag]);
        }
    }
    return place_folders(builder, &given, error);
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
