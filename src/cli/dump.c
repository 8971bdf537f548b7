/* navpack dump: prints each sample as a line of JSON. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "dataset/pack_split.h"
#include "dataset/rasters.h"
#include "dataset/selection.h"
#include "report/choice.h"
#include "report/sample_json.h"

typedef struct dumper {
    const manifest *pack;
    sample_choice choice;
    raster_reader rasters;
    buffer chosen;  /* of chosen_sample, in the current split or in the whole pack */
    buffer numbers; /* of uint64_t: the chosen samples of the current split */
    buffer line;
} dumper;

static navpack_status dump_sample(const selected_sample *sample, void *context,
                                  navpack_error *error)
{
    dumper *state = context;
    const dataset *samples = sample->at->samples;
    const span map = sample->cells[FIELD_MAP];
    digest checksum;
    if (map.size > 0)
        TRY(rasters_map_checksum(&state->rasters, *(const digest *)map.data, &checksum, error));
    buffer_clear(&state->line);
    sample_json_write(samples->schema, samples->split, sample->cells, map.size ? &checksum : NULL,
                      &state->line);
    return output_write(NULL, &state->line, error);
}

static navpack_status dump_split(dumper *state, const pack_split *split, navpack_error *error)
{
    const chosen_sample *chosen = BUFFER_ITEMS(&state->chosen, chosen_sample);
    buffer_clear(&state->numbers);
    for (size_t i = 0; i < BUFFER_COUNT(&state->chosen, chosen_sample); i++) {
        if (chosen[i].split == split)
            buffer_append(&state->numbers, &chosen[i].index, sizeof chosen[i].index);
    }
    TRY(buffer_status(&state->numbers, error));
    const selection wanted = {BUFFER_ITEMS(&state->numbers, uint64_t),
                              BUFFER_COUNT(&state->numbers, uint64_t), NULL};
    if (wanted.count == 0 && !choice_is_everything(&state->choice))
        return NAVPACK_OK;

    sample_walk walk = {.visit = dump_sample, .context = state};
    memset(walk.wanted, true, STANDARD_FIELDS);
    return pack_split_walk(state->pack, split->name, wanted.count ? &wanted : &(selection){0},
                           &walk, error);
}

static navpack_status dump(dumper *state, const char *split_name, navpack_error *error)
{
    const manifest *pack = state->pack;
    const pack_split *only = NULL;
    if (split_name)
        TRY(manifest_find_split(pack, split_name, &only, error));
    if (!choice_is_everything(&state->choice)) {
        TRY(choice_find(&state->choice, pack, only, &state->chosen, error));
        if (state->chosen.size == 0)
            output_warning("no sample matches --id, --tag and --word");
    }
    for (const pack_split *split = pack->splits; split < pack->splits + pack->split_count;
         split++) {
        if (!only || split == only)
            TRY(dump_split(state, split, error));
    }
    return NAVPACK_OK;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder, *split = NULL;
    manifest *pack = NULL;
    dumper state = {0};
    const pack_option options[] = {{"split", .value = &split},
                                   {"id", .values = &state.choice.ids},
                                   {"tag", .values = &state.choice.tags},
                                   {"word", .values = &state.choice.words},
                                   {0}};
    navpack_status status = arguments_parse(arguments, options, &folder, error);
    if (status == NAVPACK_OK)
        status = manifest_load(&pack, folder, error);
    state.pack = state.rasters.pack = pack;
    if (status == NAVPACK_OK)
        status = dump(&state, split, error);
    choice_free(&state.choice);
    rasters_free(&state.rasters);
    buffer_free(&state.chosen);
    buffer_free(&state.numbers);
    buffer_free(&state.line);
    manifest_free(pack);
    return status;
}

const command command_dump = {
    .name = "dump",
    .arguments = "PACK [--split NAME] [--id ID] [--tag TAG] [--word WORD]",
    .purpose = "Print each sample as a line of JSON",
    .details =
        "Each line has id, split, instruction, command and token_ids (unpadded), path,\n"
        "start_position, goal_position, start_heading, mask_pixels, tags and meta. With a map\n"
        "it also has image_name, and as \"map\" a checksum of the pixels.\n"
        "Points are (row, column) on the canvas, so do not use these lines as input to a build;\n"
        "Python's pack.records() gives that.\n"
        "--id, --tag and --word choose samples. Repeat one to accept any of several values.\n\n"
        "Example:\n"
        "  navpack dump pack --split dev --word left | head -n 3\n",
    .run = run,
};
