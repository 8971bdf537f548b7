#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "codec/json_write.h"
#include "pack/cursor.h"
#include "text/words.h"

typedef struct dumper {
    manifest *pack;
    cursor at;
    arena memory;
    buffer line;
} dumper;

static void write_words(json_writer *json, const char *key, span words)
{
    json_open(json, key, '[');
    FOR_EACH_WORD (word, words)
        json_text(json, NULL, word);
    json_close(json, ']');
}

static void write_text(json_writer *json, const span *cells)
{
    const int32_t *ids = cells[FIELD_TOKEN_IDS].data;
    json_text(json, "instruction", cells[FIELD_INSTRUCTION].data);
    write_words(json, "command", cells[FIELD_COMMAND]);
    json_open(json, "token_ids", '[');
    for (size_t i = 0; i < cells[FIELD_TOKEN_IDS].size / sizeof *ids; i++)
        json_integer(json, NULL, ids[i]);
    json_close(json, ']');
}

static void write_path(json_writer *json, const span *cells)
{
    const int64_t *start = cells[FIELD_START].data;
    json_open(json, "start_position", '[');
    json_integer(json, NULL, start[0]);
    json_integer(json, NULL, start[1]);
    json_close(json, ']');
    if (cells[FIELD_PATH].size > 0)
        json_count(json, "mask_pixels", mask_runs_pixels(cells[FIELD_MASK_RUNS]));
    else
        json_text(json, "mask_pixels", NULL);
}

static navpack_status dump_sample(dumper *dump, const pack_split *split, uint64_t sample,
                                  navpack_error *error)
{
    span cells[STANDARD_FIELDS];
    arena_reset(&dump->memory);
    TRY(cursor_seek(&dump->at, split, sample, error));
    TRY(cursor_cells(&dump->at, &dump->memory, cells, error));

    buffer_clear(&dump->line);
    json_writer json = {.out = &dump->line};
    json_open(&json, NULL, '{');
    json_text(&json, "id", cells[FIELD_ID].data);
    json_text(&json, "split", split->name);
    if (schema_has(&dump->pack->schema, FIELD_INSTRUCTION))
        write_text(&json, cells);
    if (schema_has(&dump->pack->schema, FIELD_START))
        write_path(&json, cells);
    if (cells[FIELD_STEP_LENGTH].size > 0)
        json_integer(&json, "step_length", *(const int64_t *)cells[FIELD_STEP_LENGTH].data);
    write_words(&json, "tags", cells[FIELD_TAGS]);
    json_raw(&json, "meta", cells[FIELD_META].size ? cells[FIELD_META].data : "{}");
    json_close(&json, '}');
    buffer_put_char(&dump->line, '\n');
    return output_write(NULL, &dump->line, error);
}

static navpack_status dump_splits(dumper *dump, const char *only, navpack_error *error)
{
    const pack_split *split = dump->pack->splits, *end = split + dump->pack->split_count;
    if (only) {
        TRY(manifest_find_split(dump->pack, only, &split, error));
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
    navpack_status status = cursor_open(&dump.at, dump.pack, error);
    if (status == NAVPACK_OK)
        status = dump_splits(&dump, split, error);
    cursor_close(&dump.at);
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
        "A line has id, split, instruction, command and token_ids (unpadded), start_position,\n"
        "mask_pixels, tags and meta.\n\n"
        "Example:\n"
        "  navpack dump pack --split dev | head -n 3\n",
    .run = run,
};
