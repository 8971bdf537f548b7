/* navpack build: packs a corpus. */
#include "base/suggest.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/run_builder.h"
#include "source/registry.h"

enum { HELP_COLUMN = 26 };

/* Prints the options for one kind of corpus, or the general ones if `only_for` is NULL. */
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
        const size_t index = (size_t)(kind - source_kinds);
        if ((*kind)->options && registry_options_index(index) == index) {
            printf("For %s", (*kind)->plural);
            for (const char *const *pair = (*kind)->defaults; pair && *pair; pair += 2)
                printf("%s --%s=%s", pair == (*kind)->defaults ? ", which default to" : "", pair[0],
                       pair[1]);
            puts(":");
            print_group((*kind)->plural);
        }
    }
    puts("SOURCE is one of:");
    for (const source_kind *const *kind = source_kinds; *kind; kind++)
        printf("  %s\n", (*kind)->description);
    putchar('\n');
}

/* The positional arguments, SOURCE and OUT. */
typedef struct positionals {
    const char *texts[2];
    /* Flag_follows[i][j] is true if folder_flags[j] came after argument i. */
    bool flag_follows[2][2];
    size_t count;
} positionals;

static const char *const folder_flags[] = {"data-dir", "out-path"};

/* Applies the positional arguments. SOURCE and OUT may each be given by position or by flag. If one
 * is given both ways, the later one wins. */
static navpack_status apply_positionals(navpack_builder *builder, const positionals *given,
                                        navpack_error *error)
{
    const build_options *options = &builder->options;
    const char *const *named[] = {&options->data_dir, &options->out_path};
    /* With --data-dir, a single positional argument is OUT. The exception is when it names a file
     * and a --cfg file already sets OUT: then it is SOURCE. */
    const size_t first = given->count == 1 && options_set_directly(options, named[0]) &&
                         !options_set_directly(options, named[1]) &&
                         !(options->out_path && file_kind_of(given->texts[0]) == FILE_REGULAR);
    for (size_t i = first; i < first + given->count; i++) {
        const char *text = given->texts[i - first];
        const bool flag_wins = given->flag_follows[i - first][i] && *named[i] && **named[i];
        if (options_set_directly(options, named[i]) && *named[i] && strcmp(*named[i], text) != 0) {
            navpack_error warning;
            error_format(&warning, NAVPACK_ERROR_USAGE,
                         "--%s is %s, but the argument in its place is %s; using %s, the later one",
                         folder_flags[i], *named[i], text, flag_wins ? *named[i] : text);
            output_warning(warning.message);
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
    return apply_positionals(builder, &given, error);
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
    .details = "Flags override --cfg. The reference trainer's options are accepted and ignored.\n\n"
               "Examples:\n"
               "  navpack build workspace pack --batch-size 64 --max-len 40\n"
               "  navpack build records.jsonl pack --connect --image-store png\n"
               "  navpack build --cfg trainer.yaml --compat\n",
    .run = run,
};
