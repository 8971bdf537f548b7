/* navpack dump: prints each sample as a line of JSON. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "pack/cursor.h"
#include "report/sample_json.h"

typedef struct dumper {
    manifest *pack;
    cursor reader;
    arena memory;
    buffer line;
} dumper;

static navpack_status dump_sample(dumper *dump, const pack_split *split, uint64_t sample,
                                  navpack_error *error)
{
    span cells[MAX_FIELDS];
    arena_reset(&dump->memory);
    TRY(cursor_seek(&dump->reader, split, sample, error));
    TRY(cursor_cells(&dump->reader, &dump->memory, cells, error));
    buffer_clear(&dump->line);
    sample_json_write(&dump->pack->schema, split->name, cells, &dump->line);
    return output_write(NULL, &dump->line, error);
}

static navpack_status dump_splits(dumper *dump, const char *split_name, navpack_error *error)
{
    const pack_split *split = dump->pack->splits, *end = split + dump->pack->split_count;
    if (split_name) {
        TRY(manifest_find_split(dump->pack, split_name, &split, error));
        end = split + 1;
    }
    for (; split < end; split++) {
        for (uint64_t sample = 0; sample < split->samples; sample++)
            TRY(dump_sample(dump, split, sample, error));
    }
    return NAVPACK_OK;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder, *split = NULL;
    dumper dump = {0};
    TRY(arguments_parse(arguments, (pack_option[]){{"split", &split, false}, {0}}, &folder, error));
    TRY(manifest_load(&dump.pack, folder, error));
    navpack_status status = cursor_open(&dump.reader, dump.pack, error);
    if (status == NAVPACK_OK)
        status = dump_splits(&dump, split, error);
    cursor_close(&dump.reader);
    buffer_free(&dump.line);
    arena_free(&dump.memory);
    manifest_free(dump.pack);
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
