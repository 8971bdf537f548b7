#include "cli/summary.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "text/string_list.h"

#define COUNT(number) number_format_count((char[NUMBER_TEXT_SIZE]){0}, number)

void summary_print_warning(const char *warning)
{
    fprintf(stderr, "navpack: warning: %s\n", warning);
}

static void print_warnings(const summary *result)
{
    const span warnings = buffer_span(&result->warnings);
    FOR_EACH_STRING (warning, warnings)
        summary_print_warning(warning);
}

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
    const span suggestions = buffer_span(&result->suggestions);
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

void summary_print(const summary *result, const build_options *options)
{
    print_warnings(result);
    if (!options->quiet && result->is_shard)
        print_shard(result, options);
    else if (!options->quiet)
        print_pack(result, options->out_path);
}
