/* After the corpus scan, one pass for each split writes its batch files, so that only one file's
 * samples are in memory at a time. Maps are linked into place, never copied. */
#include "build/finalize.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "build/corpus_scan.h"
#include "build/publish.h"
#include "build/step_cell.h"
#include "build/warnings.h"
#include "os/folder.h"
#include "pack/batch_file.h"
#include "pack/graph_file.h"
#include "pack/map_file.h"
#include "pack/side_file.h"
#include "pack/tile_file.h"
#include "text/string_list.h"

/* Where these passes start and end in this phase's progress. */
#define PASSES_START 0.2
#define PASSES_SHARE 0.7

typedef struct finalizer {
    build_run *run;
    const ingest_result *ingested;
    corpus_scan found;
    file_path staged;
    manifest pack;
    buffer files; /* of pack_file */
    batch_writer writer;
    uint64_t written; /* samples */
    hash_map placed_maps;
    bool has_folder[2][UINT8_MAX + 1]; /* for maps, and for tiles */
    hash_map stems;                    /* of numbered ids, in the split at hand */
    arena widened;                     /* step arrays of the sample at hand */
    buffer id, token_ids, counts, text;
} finalizer;

static navpack_status fail_changed(const finalizer *end, navpack_error *error)
{
    return FAIL_DATA(error, "%s: the spool changed during the build", end->ingested->folders[0]);
}

static navpack_status make_folder_for(finalizer *end, const file_path *file, bool tiles,
                                      digest name, navpack_error *error)
{
    if (end->has_folder[tiles][name.bytes[0]])
        return NAVPACK_OK;
    end->has_folder[tiles][name.bytes[0]] = true;
    file_path folder;
    TRY(file_path_format(&folder, error, "%.*s", (int)(file_base_name(file->text) - file->text - 1),
                         file->text));
    return folder_make(folder.text, error);
}

/* A map file, or a tile file. */
static navpack_status place_file(finalizer *end, const spool_entry *entry, bool tiles, digest name,
                                 navpack_error *error)
{
    uint32_t *placed = hash_map_put(&end->placed_maps, &name, sizeof name);
    if (!placed || *placed)
        return placed ? NAVPACK_OK : FAIL_MEMORY(error);
    *placed = 1;

    file_path from, to;
    file_info info;
    TRY(spool_map_path(&from, end->ingested->folders[entry->input % end->ingested->count], name,
                       error));
    TRY(named_file_path(&to, end->staged.text, tiles ? TILES_FOLDER : MAPS_FOLDER, name, error));
    TRY(make_folder_for(end, &to, tiles, name, error));
    TRY(file_examine(from.text, &info, error));
    ++*(tiles ? &end->pack.tile_file_count : &end->pack.map_count);
    *(tiles ? &end->pack.tile_bytes : &end->pack.map_bytes) += info.size;
    return end->ingested->keep ? file_link(from.text, to.text, error)
                               : file_rename(from.text, to.text, error);
}

static navpack_status place_files(finalizer *end, const spool_entry *entry, navpack_error *error)
{
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        const field_role role = standard_fields[id].role;
        const span cell = entry->cells[id];
        if (!cell.data || (role != ROLE_MAP && role != ROLE_TILES && role != ROLE_LAYERS))
            continue;
        /* Each row starts with a file's name. */
        for (size_t at = 0; at < cell.size; at += field_row_bytes(&standard_fields[id]))
            TRY(place_file(end, entry, role != ROLE_MAP,
                           *(const digest *)((const char *)cell.data + at), error));
    }
    return NAVPACK_OK;
}

static navpack_status number_id(finalizer *end, span *id, navpack_error *error)
{
    uint32_t *uses = hash_map_put(&end->stems, id->data, id->size);
    if (!uses)
        return FAIL_MEMORY(error);
    buffer_clear(&end->id);
    buffer_format(&end->id, "%s-%" PRIu32, (const char *)id->data, (*uses)++);
    *id = buffer_span(&end->id);
    return buffer_status(&end->id, error);
}

static navpack_status encode_words(finalizer *end, const char *split, span *cells,
                                   int64_t lengths[2], navpack_error *error)
{
    build_run *run = end->run;
    const size_t max_len = (size_t)run->options.max_len;
    buffer *ids = &end->token_ids;
    tokenizer_encode(&run->rules, &run->words,
                     (split_text){cells[FIELD_INSTRUCTION], cells[FIELD_COMMAND]}, ids);
    TRY(observe_tokens(&end->found.seen, &run->rules, split, buffer_span(ids), error));
    lengths[1] = (int64_t)BUFFER_COUNT(ids, int32_t);
    lengths[0] = (int64_t)tokenizer_truncate(&run->rules, BUFFER_ITEMS(ids, int32_t),
                                             (size_t)lengths[1], max_len);
    buffer_truncate(ids, (size_t)lengths[0] * sizeof(int32_t));
    run->result->odd[ODD_TRUNCATED] += lengths[1] > lengths[0];
    cells[FIELD_COMMAND] = string_list_first(cells[FIELD_COMMAND], max_len);
    cells[FIELD_TOKEN_IDS] = buffer_span(&end->token_ids);
    cells[FIELD_LENGTH] = (span){&lengths[0], sizeof *lengths};
    cells[FIELD_FULL_LENGTH] = (span){&lengths[1], sizeof *lengths};
    return buffer_status(&end->token_ids, error);
}

static navpack_status write_batch_file(finalizer *end, pack_split *split, navpack_error *error)
{
    file_path path;
    pack_file file = {.name = arena_format(&end->pack.memory, "%s-%05zu" TENSOR_FILE_SUFFIX,
                                           split->name, split->file_count++)};
    TRY(file.name ? file_path_join(&path, end->staged.text, file.name, error) : FAIL_MEMORY(error));
    TRY(batch_writer_write(&end->writer, path.text, &file, error));
    buffer_append(&end->files, &file, sizeof file);
    return buffer_status(&end->files, error);
}

/* Gives each step field its cell, in the type that the scan settled on. */
static navpack_status unpack_steps(finalizer *end, span steps, span *cells, navpack_error *error)
{
    const field *form;
    arena_reset(&end->widened);
    for (size_t id = STANDARD_FIELDS; step_cell_next(&steps, &form, &cells[id]); id++) {
        const navpack_dtype dtype = end->pack.schema.fields[id].dtype;
        const size_t count = cells[id].size / dtype_size(form->dtype);
        if (dtype == form->dtype)
            continue;
        void *wide = arena_alloc(&end->widened, count, dtype_size(dtype));
        if (!wide)
            return FAIL_MEMORY(error);
        if (!dtype_widen(wide, dtype, cells[id].data, form->dtype, count))
            return fail_changed(end, error);
        cells[id] = (span){wide, count * dtype_size(dtype)};
    }
    return NAVPACK_OK;
}

static navpack_status write_sample(finalizer *end, pack_split *split, const spool_entry *entry,
                                   navpack_error *error)
{
    span cells[MAX_FIELDS];
    int64_t lengths[2];
    for (size_t id = 0; id < STANDARD_FIELDS; id++)
        cells[id] = entry->cells[id].data ? entry->cells[id] : field_default(&standard_fields[id]);
    TRY(unpack_steps(end, entry->cells[CELL_STEPS], cells, error));
    if (entry->numbered)
        TRY(number_id(end, &cells[FIELD_ID], error));
    if (entry->cells[FIELD_COMMAND].data)
        TRY(encode_words(end, split->name, cells, lengths, error));
    TRY(place_files(end, entry, error));
    const char *alias = entry->cells[CELL_SPLIT_ALIAS].data;
    if (alias && !split->alias && !(split->alias = arena_string(&end->pack.memory, alias)))
        return FAIL_MEMORY(error);
    if (batch_writer_is_full(&end->writer, cells))
        TRY(write_batch_file(end, split, error));
    batch_writer_add(&end->writer, cells);
    end->written++;
    return NAVPACK_OK;
}

static navpack_status copy_split(finalizer *end, pack_split *split, spool_reader *in,
                                 navpack_error *error)
{
    const double total = (double)end->run->result->samples;
    for (const uint64_t last = end->written + split->samples; end->written < last;) {
        spool_entry entry;
        const navpack_status status = spool_next(in, split->name, &entry, error);
        TRY(status == NAVPACK_END ? fail_changed(end, error) : status);
        TRY(run_tick(end->run, PASSES_START + PASSES_SHARE * (double)end->written / total, error));
        if (entry.cells[FIELD_ID].data &&
            !hash_map_get(&end->found.refused, &entry.offset, sizeof entry.offset))
            TRY(write_sample(end, split, &entry, error));
    }
    return end->writer.samples > 0 ? write_batch_file(end, split, error) : NAVPACK_OK;
}

static navpack_status write_split(finalizer *end, pack_split *split, navpack_error *error)
{
    spool_reader in;
    split->first_file = BUFFER_COUNT(&end->files, pack_file);
    end->run->result->batches += DIVIDE_UP(split->samples, (uint64_t)end->pack.settings.batch_size);
    navpack_status status = spool_open(&in, end->ingested->folders, end->ingested->count, error);
    if (status == NAVPACK_OK)
        status = copy_split(end, split, &in, error);
    spool_close(&in);
    hash_map_free(&end->stems);
    return status;
}

/* Every shard has the same. */
static navpack_status place_graph(finalizer *end, navpack_error *error)
{
    file_path path;
    nav_graph net;
    TRY(file_path_join(&path, end->ingested->folders[0], SPOOLED_GRAPH_NAME, error));
    if (file_kind_of(path.text) == FILE_ABSENT && !schema_has(&end->pack.schema, FIELD_NODES))
        return NAVPACK_OK;
    TRY(file_read(path.text, &end->text, error));
    const navpack_status status = graph_file_parse(buffer_span(&end->text), &net, error);
    end->pack.node_count = net.node_count;
    graph_free(&net);
    TRY_AT(status, error, "%s", path.text);
    return side_file_write(&end->pack, SIDE_GRAPH, end->staged.text, &end->text, error);
}

static navpack_status write_data(finalizer *end, navpack_error *error)
{
    const build_run *run = end->run;
    manifest *pack = &end->pack;
    pack->schema = end->found.checker.fields;
    pack->settings.tokenizer = run->rules;
    pack->settings.fit = (map_fit)run->options.source.fit;
    pack->png_maps = run->options.image_store == STORE_PNG;
    pack->settings.batch_size = run->options.batch_size;
    pack->settings.max_len = run->options.max_len;
    pack->settings.pad_to_max = options_pad_to_max(&run->options);
    pack->split_count = run->result->split_count;
    pack->splits = ARENA_NEW(&pack->memory, pack_split, pack->split_count);
    if (!pack->splits)
        return FAIL_MEMORY(error);
    end->writer.pack = pack;
    for (size_t i = 0; i < pack->split_count; i++) {
        pack->splits[i] = (pack_split){.name = run->result->splits[i].name,
                                       .samples = run->result->splits[i].samples};
        TRY(write_split(end, &pack->splits[i], error));
    }
    pack->files = BUFFER_ITEMS(&end->files, pack_file);
    pack->file_count = BUFFER_COUNT(&end->files, pack_file);
    TRY(place_graph(end, error));
    TRY(side_file_write_vocabulary(pack, end->staged.text, &run->words, error));
    return side_file_write(pack, SIDE_SKIPPED, end->staged.text, &end->found.skipped, error);
}

static navpack_status make_pack(finalizer *end, navpack_error *error)
{
    build_run *run = end->run;
    summary *result = run->result;
    TRY(corpus_scan_run(&end->found, run, end->ingested, error));
    TRY(file_path_join(&end->staged, run->out.work.text, SCRATCH_PREFIX "data", error));
    TRY(folder_make(end->staged.text, error));
    TRY(write_data(end, error));
    TRY(warn_of_mistakes(&end->found.seen, run, end->ingested, error));

    summary_write_counts(result, &end->counts);
    TRY(buffer_status(&end->counts, error));
    TRY(manifest_write(&end->pack, run->recorded.data, end->counts.data, &end->text, &result->id,
                       error));
    result->maps = end->pack.map_count;
    result->bytes = manifest_data_bytes(&end->pack) + end->text.size;
    return publish(run, end->staged.text, buffer_span(&end->text), result->id, error);
}

navpack_status finalize(build_run *run, const ingest_result *ingested, navpack_error *error)
{
    finalizer *end = calloc(1, sizeof *end);
    if (!end)
        return FAIL_MEMORY(error);
    end->run = run;
    end->ingested = ingested;
    run->progress.phase = "finish";
    const navpack_status status = make_pack(end, error);

    buffer *buffers[] = {&end->files, &end->id, &end->token_ids, &end->counts, &end->text};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    hash_map_free(&end->placed_maps);
    batch_writer_free(&end->writer);
    arena_free(&end->widened);
    arena_free(&end->pack.memory);
    corpus_scan_free(&end->found);
    free(end);
    return status;
}
