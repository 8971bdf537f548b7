/* navpack show: draws one sample as a PNG, or writes an HTML report on a pack or on predictions. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "codec/json_write.h"
#include "report/error_page.h"
#include "report/overlay.h"
#include "report/page.h"

enum { DEFAULT_PICTURES = 24, MAX_PICTURES = 5000 };

typedef struct showing {
    const char *folder, *output;
    int64_t index; /* negative if --index was not given */
    int64_t count; /* 0 if --count was not given */
    int64_t patch_size;
    sample_choice choice;
    submission_request scoring; /* its `path` is NULL without --predictions */

    navpack_pack *pack;
    const pack_split *split; /* NULL if --split was not given */
    submission scores;
    buffer matches, gallery; /* of chosen_sample */
    buffer page;
} showing;

static bool is_picture(const showing *state)
{
    return file_has_suffix(state->output, ".png");
}

static uint64_t picture_count(const showing *state)
{
    if (is_picture(state))
        return 1;
    const size_t named = string_list_count(buffer_span(&state->choice.ids));
    return state->count ? (uint64_t)state->count : MAX(named, DEFAULT_PICTURES);
}

/* Fills the gallery with the matches from --index on, or else with matches that are spread evenly.
 * Each split gets an equal share of the pictures, and passes on what it cannot use. */
static void spread_matches(showing *state)
{
    const chosen_sample *first = BUFFER_ITEMS(&state->matches, chosen_sample);
    const chosen_sample *end = first + BUFFER_COUNT(&state->matches, chosen_sample);
    uint64_t splits_left = 0, pictures_left = picture_count(state);
    for (const chosen_sample *match = first; match < end; match++)
        splits_left += match == first || match->split != match[-1].split;
    const bool all_fit = (uint64_t)(end - first) <= pictures_left;
    for (const chosen_sample *next = first; splits_left > 0; first = next, splits_left--) {
        while (next < end && next->split == first->split)
            next++;
        while (first < next && (int64_t)first->index < state->index)
            first++;
        const uint64_t size = (uint64_t)(next - first);
        const uint64_t shown = all_fit ? size : MIN(size, DIVIDE_UP(pictures_left, splits_left));
        for (uint64_t i = 0; i < shown; i++)
            buffer_append(&state->gallery, &first[state->index < 0 ? i * size / shown : i],
                          sizeof *first);
        pictures_left -= shown;
    }
}

static navpack_status choose_worst(showing *state, navpack_error *error)
{
    const chosen_sample *matches = BUFFER_ITEMS(&state->matches, chosen_sample);
    TRY(submission_score(&state->scores, &state->scoring, error));
    output_warnings(buffer_span(&state->scores.warnings));
    for (size_t i = 0; i < BUFFER_COUNT(&state->matches, chosen_sample); i++) {
        if (submission_has(&state->scores, matches[i].index) &&
            (state->index < 0 || matches[i].index == (uint64_t)state->index))
            buffer_append(&state->gallery, &matches[i], sizeof *matches);
    }
    TRY(error_page_sort(&state->scores, &state->gallery, error));
    buffer_truncate(&state->gallery,
                    MIN(state->gallery.size, picture_count(state) * sizeof *matches));
    return NAVPACK_OK;
}

static navpack_status choose_samples(showing *state, navpack_error *error)
{
    const manifest *pack = state->pack->manifest;
    if (is_picture(state) && choice_is_everything(&state->choice) && !state->scoring.path) {
        chosen_sample only = {state->split, (uint64_t)MAX(state->index, 0)};
        for (size_t i = 0; !only.split && i < pack->split_count; i++)
            only.split = pack->splits[i].samples > 0 ? &pack->splits[i] : NULL;
        buffer_append(&state->gallery, &only, sizeof only);
        return only.split ? buffer_status(&state->gallery, error)
                          : FAIL_DATA(error, "%s: the pack has no samples", pack->folder);
    }
    TRY(choice_find(&state->choice, pack, state->split, &state->matches, error));
    if (state->scoring.path)
        TRY(choose_worst(state, error));
    else
        spread_matches(state);
    TRY(buffer_status(&state->gallery, error));
    if (state->gallery.size == 0 && (state->scoring.path || !choice_is_everything(&state->choice)))
        return FAIL_USAGE(error, "%s: no sample%s matches --id, --tag, --word and --index",
                          pack->folder, state->scoring.path ? " that was scored" : "");
    return NAVPACK_OK;
}

static navpack_status show_picture(const showing *state, navpack_error *error)
{
    const chosen_sample *sample = BUFFER_ITEMS(&state->gallery, chosen_sample);
    overlay_request request = {.split = sample->split, .sample = sample->index};
    if (state->scoring.path)
        request.route = state->scores.traces[sample->index].points;
    overlay picture = {0};
    navpack_status status = overlay_make(state->pack->manifest, &request, &picture, error);
    if (status == NAVPACK_OK)
        status = output_write(state->output, &picture.png, error);
    if (status == NAVPACK_OK) {
        buffer line = {0};
        json_text(&(json_writer){.out = &line}, NULL, picture.instruction);
        printf("Wrote %s: %s\n", state->output, buffer_text(&line));
        buffer_free(&line);
    }
    overlay_free(&picture);
    return status;
}

static navpack_status write_pack_page(showing *state, navpack_error *error)
{
    pack_statistics statistics;
    navpack_status status = statistics_gather(&statistics, state->pack, state->patch_size, error);
    if (status == NAVPACK_OK)
        status = page_write(&statistics, buffer_span(&state->gallery), &state->page, error);
    statistics_free(&statistics);
    return status;
}

static navpack_status show(showing *state, navpack_error *error)
{
    TRY(navpack_pack_open(&state->pack, state->folder, error));
    const manifest *pack = state->scoring.pack = state->pack->manifest;
    TRY(output_check(state->output, pack, state->scoring.path, error));
    if (state->scoring.split)
        TRY(manifest_find_split(pack, state->scoring.split, &state->split, error));
    TRY(choose_samples(state, error));
    if (is_picture(state))
        return show_picture(state, error);
    TRY(state->scoring.path ? error_page_write(&state->scores, state->scoring.path,
                                               buffer_span(&state->gallery), &state->page, error)
                            : write_pack_page(state, error));
    TRY(output_write(state->output, &state->page, error));
    printf("Wrote %s\n", state->output);
    return NAVPACK_OK;
}

static navpack_status parse(char **arguments, showing *state, navpack_error *error)
{
    const char *index = NULL, *count = NULL, *patch_size = NULL, *radius = NULL, *partial = NULL;
    submission_request *request = &state->scoring;
    const pack_option options[] = {{"split", .value = &request->split},
                                   {"index", .value = &index},
                                   {"id", .values = &state->choice.ids},
                                   {"tag", .values = &state->choice.tags},
                                   {"word", .values = &state->choice.words},
                                   {"count", .value = &count},
                                   {"patch-size", .value = &patch_size},
                                   {"predictions", .value = &request->path},
                                   {"radius", .value = &radius},
                                   {"scorer", .value = &request->options.variant},
                                   {"partial", .value = &partial, .is_flag = true},
                                   {"output", .value = &state->output},
                                   {0}};
    TRY(arguments_parse(arguments, options, &state->folder, error));
    TRY(arguments_integer("index", index, 0, &state->index, error));
    TRY(arguments_integer("count", count, 1, &state->count, error));
    TRY(arguments_integer("patch-size", patch_size, 1, &state->patch_size, error));
    TRY(arguments_real("radius", radius, &request->options.radius, error));
    request->partial = partial != NULL;
    if (!is_picture(state) && !file_has_suffix(state->output, ".html") &&
        !file_has_suffix(state->output, ".htm"))
        return FAIL_USAGE(error, "give -o FILE.png for one sample, or -o FILE.html for the report");
    if (state->count > (is_picture(state) ? 1 : MAX_PICTURES))
        return FAIL_USAGE(error, "--count: a PNG holds one sample, and a report up to %d",
                          MAX_PICTURES);
    if (request->path && !request->split)
        return FAIL_USAGE(error, "--predictions needs --split, the split that was predicted");
    if (!request->path && (radius || partial || request->options.variant))
        return FAIL_USAGE(error, "--radius, --scorer and --partial are for --predictions");
    return NAVPACK_OK;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    showing state = {.output = "",
                     .index = -1,
                     .scoring = {.options = {.radius = NAN, .is_radius_optional = true},
                                 .with_baseline = true,
                                 .with_traces = true}};
    navpack_status status = parse(arguments, &state, error);
    if (status == NAVPACK_OK)
        status = show(&state, error);
    choice_free(&state.choice);
    submission_free(&state.scores);
    buffer_free(&state.matches);
    buffer_free(&state.gallery);
    buffer_free(&state.page);
    navpack_pack_close(state.pack);
    return status;
}

const command command_show = {
    .name = "show",
    .arguments = "PACK [--predictions FILE] [--split NAME] [OPTIONS] -o FILE.png|FILE.html",
    .purpose = "Draw a sample, or write a report on a pack or on its predictions",
    .details =
        "A PNG shows one sample: by default the first of the train split.\n"
        "An HTML page has the statistics of `navpack info` and a gallery of samples.\n"
        "With --predictions it has the scores and the worst predictions, each over its true "
        "route.\n\n"
        "  --id ID, --tag TAG, --word WORD  show only these samples; repeat one to accept several\n"
        "  --count N                        how many samples a report shows (default: 24)\n"
        "  --index N                        start at the split's sample N, counting from 0\n"
        "  --patch-size N                   also report the share of patches on a path\n"
        "  --radius R, --scorer, --partial  as for `navpack score`\n\n"
        "Examples:\n"
        "  navpack show pack --split dev --index 7 -o sample.png\n"
        "  navpack show pack -o report.html\n"
        "  navpack show pack --predictions predictions.json --split dev -o errors.html\n",
    .run = run,
};
