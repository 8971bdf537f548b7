#include "cli/run_builder.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "cli/output.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/terminal.h"

/* The progress bar. */

enum { BAR_CELLS = 20 };

typedef struct progress_bar {
    bool enabled; /* --quiet is not set, and stderr is a terminal */
    bool drawn;
    const char *phase;
    double phase_start;
} progress_bar;

static void draw_bar(const navpack_progress *progress, double elapsed)
{
    char cells[BAR_CELLS + 1] = "", count[NUMBER_TEXT_SIZE], rate[64] = "", left[32] = "",
                           line[256];
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i < progress->fraction * (double)BAR_CELLS ? '#' : '.';
    if (strcmp(progress->phase, "collect") == 0) {
        char per_second[NUMBER_TEXT_SIZE];
        number_format_count(per_second, (uint64_t)((double)progress->samples / elapsed));
        snprintf(rate, sizeof rate, "%s samples, %s/s",
                 number_format_count(count, progress->samples), per_second);
    }
    if (progress->fraction > 0) {
        const int seconds =
            (int)MIN(elapsed * (1 - progress->fraction) / progress->fraction + 0.5, 1e8);
        snprintf(left, sizeof left, "%d:%02d left", seconds / 60, seconds % 60);
    }
    snprintf(line, sizeof line, "%-7s [%s] %3.0f%%  %s%s%s", progress->phase, cells,
             100 * progress->fraction, rate, *rate && *left ? ", " : "", left);
    fprintf(stderr, "\r%.*s\033[K", terminal_columns(stderr) - 1, line);
}

/* The builder's progress callback. It cancels the build once a signal has arrived. */
static bool report_progress(const navpack_progress *progress, void *context)
{
    progress_bar *bar = context;
    const double now = monotonic_seconds();
    if (!bar->phase || strcmp(bar->phase, progress->phase) != 0) {
        bar->phase = progress->phase;
        bar->phase_start = now;
    } else if (bar->enabled && now > bar->phase_start) {
        draw_bar(progress, now - bar->phase_start);
        bar->drawn = true;
    }
    return !interrupt_received();
}

/* The summary. */

#define COUNT(number) number_format_count((char[NUMBER_TEXT_SIZE]){0}, number)

static void print_skips(const summary *result, const char *out)
{
    char digits[DIGEST_TEXT_SIZE];
    uint64_t total = 0;
    for (size_t i = 0; i < result->skip_reasons; i++)
        total += result->skips[i].inputs;
    printf("  skipped    %s", COUNT(total));
    const char *separator = " (";
    for (size_t i = 0; i < result->skip_reasons; i++) {
        if (result->skips[i].inputs > 0) {
            printf("%s%s %s", separator, result->skips[i].reason, COUNT(result->skips[i].inputs));
            separator = ", ";
        }
    }
    if (total > 0)
        printf("), listed in %s/" DATA_FOLDER_PREFIX "%s/%s", out,
               digest_format(digits, result->id), side_file_names[SIDE_SKIPPED]);
    putchar('\n');
}

static void print_oddities(const summary *result)
{
    static const char *const phrases[ODDITIES] = {
        [ODD_EMPTY_INSTRUCTION] = "with an empty instruction",
        [ODD_OFF_CANVAS] = "with points off the canvas",
        [ODD_EMPTY_MASK] = "with an empty mask",
        [ODD_IN_PIECES] = "with a mask in pieces",
    };
    const char *label = "kept";
    for (size_t i = 0; i < ODDITIES; i++) {
        if (phrases[i] && result->odd[i] > 0) {
            printf("  %-10s %s %s\n", label, COUNT(result->odd[i]), phrases[i]);
            label = "";
        }
    }
}

static void print_pack(const summary *result, const char *out)
{
    char size[NUMBER_TEXT_SIZE];
    printf(result->unchanged ? "%s already holds the same pack; nothing was changed\n"
                             : "Packed %s\n",
           out);
    printf("  samples    %s", COUNT(result->samples));
    for (size_t i = 0; i < result->split_count; i++)
        printf("%s%s %s", i ? ", " : " (", result->splits[i].name,
               COUNT(result->splits[i].samples));
    printf(")\n  batches    %s of up to %" PRId64 "\n", COUNT(result->batches), result->batch_size);
    printf("  words      %s\n", COUNT(result->words));
    printf("  maps       %s\n", COUNT(result->maps));
    print_skips(result, out);
    printf("  truncated  %s, to --max-len %" PRId64 "\n", COUNT(result->odd[ODD_TRUNCATED]),
           result->max_len);
    print_oddities(result);
    printf("  size       %s\n", number_format_bytes(size, result->bytes));
    printf("  time       %.2f s\n", result->seconds);
    const string_list_view suggestions = buffer_span(&result->suggestions);
    FOR_EACH_STRING (suggestion, suggestions)
        printf("Hint: %s\n", suggestion);
}

static void print_shard(const summary *result, const build_options *options)
{
    printf("Shard %" PRId64 "/%" PRId64
           " %s: %s samples, %.2f s. Once all are done, run `navpack merge %s`\n",
           options->shard.index, options->shard.count,
           result->unchanged ? "is already done, and is reused" : "is done", COUNT(result->samples),
           result->seconds, options->out_path);
}

/* Prints the warnings to stderr and, unless --quiet is set, the summary to stdout. */
static void print_summary(const summary *result, const build_options *options)
{
    output_warnings(buffer_span(&result->warnings));
    if (!options->quiet && result->is_shard)
        print_shard(result, options);
    else if (!options->quiet)
        print_pack(result, options->out_path);
}

/* Running the builder. */

static navpack_status run_and_report(navpack_builder *builder, bool merging, navpack_error *error)
{
    const build_options *options = &builder->options;
    progress_bar bar = {.enabled = !options->quiet && stream_is_terminal(stderr)};
    /* From here on, Ctrl-C or SIGTERM stops the build at its next progress report. A second signal,
     * or a short timeout, ends the program. */
    interrupt_catch();
    navpack_builder_on_progress(builder, report_progress, &bar);
    const navpack_status status = merging ? navpack_builder_merge(builder, NULL, error)
                                          : navpack_builder_run(builder, NULL, NULL, error);
    navpack_builder_on_progress(builder, NULL, NULL);
    if (bar.drawn)
        fputs("\r\033[K", stderr); /* erases the bar */
    TRY(status);
    print_summary(&builder->result, options);
    return NAVPACK_OK;
}

navpack_status run_builder(builder_parser parse, char **arguments, bool merging,
                           navpack_error *error)
{
    navpack_builder *builder = navpack_builder_new();
    navpack_status status = builder ? parse(builder, arguments, error) : FAIL_MEMORY(error);
    if (status == NAVPACK_OK)
        status = run_and_report(builder, merging, error);
    navpack_builder_free(builder);
    return status;
}
