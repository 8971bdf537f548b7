/* navpack score: scores a file of predictions against a split. */
#include <math.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "score/submission.h"

static navpack_status report(submission *result, const char *per_sample, bool as_json, buffer *text,
                             navpack_error *error)
{
    output_warnings(buffer_span(&result->warnings));
    if (per_sample) {
        TRY(submission_write_samples(result, text, error));
        TRY(output_write(per_sample, text, error));
        buffer_clear(text);
    }
    (as_json ? submission_write_json : submission_write_text)(result, text);
    return output_write(NULL, text, error);
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *given[2], *radius = NULL, *as_json = NULL, *per_sample = NULL, *partial = NULL;
    submission_request request = {.options.radius = NAN};
    const pack_option options[] = {{"split", .value = &request.split},
                                   {"radius", .value = &radius},
                                   {"scorer", .value = &request.options.variant},
                                   {"partial", .value = &partial, .is_flag = true},
                                   {"json", .value = &as_json, .is_flag = true},
                                   {"per-sample", .value = &per_sample},
                                   {0}};
    TRY(arguments_parse_several(arguments, options, given, COUNT_OF(given), error));
    if (!(request.path = given[1]) || !request.split)
        return FAIL_USAGE(error, "expected PACK PREDICTIONS --split NAME; see --help");
    TRY(arguments_real("radius", radius, &request.options.radius, error));

    manifest *pack;
    submission result = {0};
    buffer text = {0};
    TRY(manifest_load(&pack, given[0], error));
    request.pack = pack;
    request.partial = partial != NULL;
    request.with_baseline = !as_json;
    navpack_status status = output_check(per_sample, pack, request.path, error);
    if (status == NAVPACK_OK)
        status = submission_score(&result, &request, error);
    if (status == NAVPACK_OK)
        status = report(&result, per_sample, as_json != NULL, &text, error);
    buffer_free(&text);
    submission_free(&result);
    manifest_free(pack);
    return status;
}

const command command_score = {
    .name = "score",
    .arguments = "PACK PREDICTIONS --split NAME [--radius R] [--scorer duet] [--partial] [--json] "
                 "[--per-sample FILE]",
    .purpose = "Score predicted routes by the corpus's official rule",
    .details = "PREDICTIONS is in the corpus's own submission format, or is {id: [node ids]} or\n"
               "{id: [points]}. If the corpus has no official rule, give --radius: the largest\n"
               "distance from the goal that counts as a success, in the corpus's own units.\n"
               "--scorer duet uses VLN-DUET's rule, which most tables since 2022 follow.\n"
               "--partial scores only the ids that were predicted.\n"
               "The table's second column is for an agent that stops at once.\n"
               "--per-sample writes a line of JSON for each sample.\n\n"
               "Example:\n"
               "  navpack score pack predictions.json --split val_unseen\n",
    .run = run,
};
