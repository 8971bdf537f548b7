/* navpack dump: prints each sample as a line of JSON. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "dataset/pack_split.h"
#include "dataset/selection.h"
#include "report/sample_json.h"

static navpack_status dump_sample(const selected_sample *sample, void *line, navpack_error *error)
{
    const dataset *samples = sample->at->samples;
    buffer_clear(line);
    sample_json_write(samples->schema, samples->split, sample->cells, line);
    return output_write(NULL, line, error);
}

static navpack_status dump_split(const manifest *pack, const char *split, navpack_error *error)
{
    dataset *samples;
    buffer line = {0};
    sample_walk walk = {.visit = dump_sample, .context = &line};
    memset(walk.wanted, true, STANDARD_FIELDS);
    TRY(pack_split_over(&samples, pack, split, error));
    const navpack_status status = selection_walk(samples, &(selection){0}, &walk, error);
    buffer_free(&line);
    dataset_close(samples);
    return status;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder, *split = NULL;
    manifest *pack;
    TRY(arguments_parse(arguments, (pack_option[]){{"split", &split, false}, {0}}, &folder, error));
    TRY(manifest_load(&pack, folder, error));
    navpack_status status = split ? dump_split(pack, split, error) : NAVPACK_OK;
    for (size_t i = 0; !split && status == NAVPACK_OK && i < pack->split_count; i++)
        status = dump_split(pack, pack->splits[i].name, error);
    manifest_free(pack);
    return status;
}

const command command_dump = {
    .name = "dump",
    .arguments = "PACK [--split NAME]",
    .purpose = "Print each sample as a line of JSON",
    .details =
        "Each line has id, split, instruction, command and token_ids (unpadded), path,\n"
        "start_position, goal_position, start_heading, mask_pixels, tags and meta.\n"
        "Points are (row, column) on the canvas, so do not use these lines as input to a build.\n\n"
        "Example:\n"
        "  navpack dump pack --split dev | head -n 3\n",
    .run = run,
};
