/* Writes manifest.json. The pack's ID is the checksum of this text, so a change to the order or
 * spacing of its members changes the ID of every pack. */
#include "base/dtype.h"
#include "codec/json_write.h"
#include "pack/manifest.h"

static void write_tokenizer(json_writer *json, const tokenizer *rules)
{
    json_open(json, "tokenizer", '{');
    json_text(json, "kind", tokenizer_names[rules->kind]);
    json_bool(json, "cased", rules->cased);
    json_integer(json, "unknown_id", rules->unknown_id);
    json_integer(json, "padding_id", rules->padding_id);
    json_integer(json, "first_word_id", rules->first_word_id);
    if (rules->kind == TOKENIZER_GIVEN)
        json_integer(json, "token_count", rules->given_count);
    if (rules->special_tokens) {
        json_integer(json, "start_id", rules->start_id);
        json_integer(json, "end_id", rules->end_id);
    }
    json_close(json, '}');
}

static void write_field(json_writer *json, const field *column)
{
    json_open(json, column->name, '{');
    json_text(json, "dtype", dtype_name(column->dtype));
    json_open(json, "shape", '[');
    for (int i = 0; i < column->ndim; i++)
        json_integer(json, NULL, column->shape[i]);
    json_close(json, ']');
    json_text(json, "layout", manifest_layout_names[column->layout]);
    json_text(json, "per", column->per_step ? "step" : "sample");
    json_close(json, '}');
}

/* `split` is NULL for a side file. */
static void write_file_entry(json_writer *json, const pack_file *file, const char *split)
{
    char checksum[DIGEST_TEXT_SIZE];
    json_open(json, file->name, '{');
    if (split) {
        json_text(json, "split", split);
        json_count(json, "samples", file->samples);
        json_count(json, "head_bytes", file->head_bytes);
    }
    json_count(json, "bytes", file->bytes);
    json_text(json, "checksum", digest_format(checksum, file->checksum));
    json_close(json, '}');
}

static void write_version_2_members(json_writer *json, const manifest *pack)
{
    json_open(json, "layers", '{');
    for (size_t i = 0; i < pack->schema.layer_count; i++) {
        const layer_form *form = &pack->schema.layers[i];
        json_open(json, form->name, '{');
        json_text(json, "dtype", dtype_name(form->dtype));
        json_open(json, "shape", '[');
        if (form->depth)
            json_integer(json, NULL, form->depth);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, '}');

    json_open(json, "tiles", '{');
    json_count(json, "count", pack->tile_file_count);
    json_count(json, "bytes", pack->tile_bytes);
    json_close(json, '}');
    if (pack->side_files[SIDE_GRAPH].name)
        json_count(json, "nodes", pack->node_count);
}

static void write_aliases(json_writer *json, const manifest *pack)
{
    size_t written = 0;
    for (size_t i = 0; i < pack->split_count; i++) {
        if (!pack->splits[i].alias)
            continue;
        if (written++ == 0)
            json_open(json, "split_aliases", '{');
        json_text(json, pack->splits[i].name, pack->splits[i].alias);
    }
    if (written > 0)
        json_close(json, '}');
}

static void write_contents(json_writer *json, const manifest *pack)
{
    json_open(json, "fields", '{');
    for (size_t id = 0; id < pack->schema.count; id++) {
        if (schema_writes(&pack->schema, id))
            write_field(json, &pack->schema.fields[id]);
    }
    json_close(json, '}');

    json_open(json, "splits", '{');
    for (size_t i = 0; i < pack->split_count; i++)
        json_count(json, pack->splits[i].name, pack->splits[i].samples);
    json_close(json, '}');
    write_aliases(json, pack);

    json_open(json, "maps", '{');
    json_text(json, "store", pack->png_maps ? "png" : "raw");
    json_count(json, "count", pack->map_count);
    json_count(json, "bytes", pack->map_bytes);
    json_close(json, '}');

    if (manifest_version(pack) >= 2)
        write_version_2_members(json, pack);

    json_open(json, "files", '{');
    for (size_t i = 0; i < SIDE_FILES && pack->side_files[i].name; i++)
        write_file_entry(json, &pack->side_files[i], NULL);
    for (const pack_split *split = pack->splits; split < pack->splits + pack->split_count;
         split++) {
        for (size_t i = 0; i < split->file_count; i++)
            write_file_entry(json, &pack->files[split->first_file + i], split->name);
    }
    json_close(json, '}');
}

navpack_status manifest_write(const manifest *pack, const char *options, const char *counts,
                              buffer *out, digest *id, navpack_error *error)
{
    buffer_clear(out);
    json_writer json = {.out = out, .indented_levels = 2};
    json_open(&json, NULL, '{');
    json_text(&json, "format", "navpack");
    json_integer(&json, "version", manifest_version(pack));
    json_raw(&json, "requires", "[]");
    json_raw(&json, "options", options);
    write_tokenizer(&json, &pack->settings.tokenizer);
    json_raw(&json, "counts", counts);
    write_contents(&json, pack);

    char digits[DIGEST_TEXT_SIZE];
    buffer_put(out, MANIFEST_BEFORE_ID);
    *id = digest_of(buffer_text(out), out->size);
    buffer_put(out, digest_format(digits, *id));
    buffer_put(out, MANIFEST_AFTER_ID);
    return buffer_status(out, error);
}
