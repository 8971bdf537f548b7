/* After the corpus scan, the spool is read once for each split to write that split's batch files.
 * Only one batch file's samples are in memory at a time. Maps are renamed or hard-linked into the
 * pack, and not read. */
#include "build/finalize.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "build/base_join.h"
#include "build/corpus_scan.h"
#include "build/inherit.h"
#include "build/publish.h"
#include "build/warnings.h"
#include "os/folder.h"
#include "pack/batch_file.h"
#include "pack/graph_file.h"
#include "pack/map_file.h"
#include "pack/side_file.h"
#include "pack/tile_file.h"
#include "route/graph_draft.h"
#include "text/string_list.h"

/* The part of the "finish" phase's progress that the passes over the splits cover. */
#define PASSES_START 0.2
#define PASSES_FRACTION 0.7

typedef struct finalizer {
    build_run *run;
    const ingest_result *ingested;
    corpus_scan scan;
    file_path staged; /* the new data folder, still inside the work folder */
    manifest pack;
    buffer files; /* of pack_file */
    batch_writer writer;
    uint64_t written;     /* the number of samples written so far */
    hash_map moved_files; /* the set of map and tile files already in `staged` */
    /* Which subfolders exist: indexed by 0 for maps or 1 for tiles, then by a name's first byte. */
    bool has_folder[2][UINT8_MAX + 1];
    hash_map
        stem_uses; /* how often each stem of a numbered id has been used in the current split */
    bool copies_base;
    arena widened; /* the current sample's step arrays, converted to a wider type */
    buffer id, token_ids, counts, text; /* scratch space */
} finalizer;

static navpack_status fail_changed(const finalizer *state, navpack_error *error)
{
    return FAIL_DATA(error, "%s: the spool changed during the build", state->ingested->folders[0]);
}

static navpack_status make_folder_for(finalizer *state, const file_path *file, bool tiles,
                                      digest name, navpack_error *error)
{
    if (state->has_folder[tiles][name.bytes[0]])
        return NAVPACK_OK;
    state->has_folder[tiles][name.bytes[0]] = true;
    file_path folder;
    TRY(file_path_format(&folder, error, "%.*s", (int)(file_base_name(file->text) - file->text - 1),
                         file->text));
    return folder_make(folder.text, error);
}

/* Takes a file of the base. A hard link shares its permissions, so the file is copied if it is
 * about to get those of another pack in the output folder. */
static navpack_status take_from_base(finalizer *state, const char *from, const char *to,
                                     navpack_error *error)
{
    if (!state->copies_base)
        return file_link(from, to, error);
    TRY(file_read(from, &state->text, error));
    const span bytes = buffer_span(&state->text);
    return file_write(to, &bytes, 1, error);
}

/* Moves a map or tile file from its ingest's folder into the staged pack, unless an earlier sample
 * has already done so. */
static navpack_status move_file(finalizer *state, const spool_entry *entry, bool tiles, digest name,
                                navpack_error *error)
{
    uint32_t *moved = hash_map_put(&state->moved_files, &name, sizeof name);
    if (!moved || *moved)
        return moved ? NAVPACK_OK : FAIL_MEMORY(error);
    *moved = 1;

    file_path from, to;
    file_info info;
    const char *kind = tiles ? TILES_FOLDER : MAPS_FOLDER;
    const bool is_of_base = entry->origin == ENTRY_OF_BASE;
    TRY(is_of_base
            ? named_file_path(&from, state->run->like->data_folder, kind, name, error)
            : spool_map_path(&from, state->ingested->folders[entry->input % state->ingested->count],
                             name, error));
    TRY(named_file_path(&to, state->staged.text, kind, name, error));
    TRY(make_folder_for(state, &to, tiles, name, error));
    TRY(file_examine(from.text, &info, error));
    ++*(tiles ? &state->pack.tile_file_count : &state->pack.map_count);
    *(tiles ? &state->pack.tile_bytes : &state->pack.map_bytes) += info.size;
    if (is_of_base)
        return take_from_base(state, from.text, to.text, error);
    return state->ingested->keep ? file_link(from.text, to.text, error)
                                 : file_rename(from.text, to.text, error);
}

static navpack_status move_files(finalizer *state, const spool_entry *entry, navpack_error *error)
{
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        const field_role role = standard_fields[id].role;
        const span cell = entry->cells[id];
        if (!cell.data || (role != ROLE_MAP && role != ROLE_TILES && role != ROLE_LAYERS))
            continue;
        /* Each row of the cell starts with the digest that names a file. */
        for (size_t offset = 0; offset < cell.size; offset += field_row_bytes(&standard_fields[id]))
            TRY(move_file(state, entry, role != ROLE_MAP,
                          *(const digest *)((const char *)cell.data + offset), error));
    }
    return NAVPACK_OK;
}

/* Turns an id's stem into "STEM-N", where N counts the stem's earlier uses in this split. */
static navpack_status number_id(finalizer *state, span *id, navpack_error *error)
{
    uint32_t *uses = hash_map_put(&state->stem_uses, id->data, id->size);
    if (!uses)
        return FAIL_MEMORY(error);
    buffer_clear(&state->id);
    buffer_format(&state->id, "%s-%" PRIu32, (const char *)id->data, (*uses)++);
    *id = buffer_span(&state->id);
    return buffer_status(&state->id, error);
}

/* Fills in the token ids and truncates them to --max-len. `lengths` is storage for the truncated
 * and the full length, and must outlive `cells`. */
static navpack_status encode_words(finalizer *state, const char *split, span *cells,
                                   int64_t lengths[2], navpack_error *error)
{
    build_run *run = state->run;
    const size_t max_len = (size_t)run->options.max_len;
    buffer *ids = &state->token_ids;
    spool_token_ids(&run->rules, &run->words, cells, ids);
    TRY(observe_tokens(&state->scan.seen, &run->rules, split, buffer_span(ids), error));
    lengths[1] = (int64_t)BUFFER_COUNT(ids, int32_t);
    lengths[0] = (int64_t)tokenizer_truncate(&run->rules, BUFFER_ITEMS(ids, int32_t),
                                             (size_t)lengths[1], max_len);
    buffer_truncate(ids, (size_t)lengths[0] * sizeof(int32_t));
    /* Given ids of the base are already cut, so only the base knows how many there were. */
    if (cells[FIELD_FULL_LENGTH].size > 0)
        lengths[1] = *(const int64_t *)cells[FIELD_FULL_LENGTH].data;
    run->result->odd[ODD_TRUNCATED] += lengths[1] > lengths[0];
    cells[FIELD_COMMAND] = string_list_first(cells[FIELD_COMMAND], max_len);
    cells[FIELD_TOKEN_IDS] = buffer_span(&state->token_ids);
    cells[FIELD_LENGTH] = (span){&lengths[0], sizeof *lengths};
    cells[FIELD_FULL_LENGTH] = (span){&lengths[1], sizeof *lengths};
    return buffer_status(&state->token_ids, error);
}

static navpack_status write_batch_file(finalizer *state, pack_split *split, navpack_error *error)
{
    file_path path;
    pack_file file = {.name = arena_format(&state->pack.memory, "%s-%05zu" TENSOR_FILE_SUFFIX,
                                           split->name, split->file_count++)};
    TRY(file.name ? file_path_join(&path, state->staged.text, file.name, error)
                  : FAIL_MEMORY(error));
    TRY(batch_writer_write(&state->writer, path.text, &file, error));
    buffer_append(&state->files, &file, sizeof file);
    return buffer_status(&state->files, error);
}

/* Unpacks the spool's cell of step arrays into one cell for each field, converting each array to
 * the type that the corpus scan chose. */
static navpack_status unpack_steps(finalizer *state, span steps, span *cells, navpack_error *error)
{
    const field *form;
    arena_reset(&state->widened);
    for (size_t id = STANDARD_FIELDS; spool_next_array(&steps, &form, &cells[id]); id++) {
        const navpack_dtype dtype = state->pack.schema.fields[id].dtype;
        const size_t count = cells[id].size / dtype_size(form->dtype);
        if (dtype == form->dtype)
            continue;
        void *wide = arena_alloc(&state->widened, count, dtype_size(dtype));
        if (!wide)
            return FAIL_MEMORY(error);
        if (!dtype_widen(wide, dtype, cells[id].data, form->dtype, count))
            return fail_changed(state, error);
        cells[id] = (span){wide, count * dtype_size(dtype)};
    }
    return NAVPACK_OK;
}

static navpack_status write_sample(finalizer *state, pack_split *split, const spool_entry *entry,
                                   navpack_error *error)
{
    span cells[MAX_FIELDS];
    int64_t lengths[2];
    for (size_t id = 0; id < STANDARD_FIELDS; id++)
        cells[id] = entry->cells[id].data ? entry->cells[id] : field_default(&standard_fields[id]);
    TRY(unpack_steps(state, entry->cells[CELL_STEPS], cells, error));
    if (entry->numbered)
        TRY(number_id(state, &cells[FIELD_ID], error));
    if (entry->cells[FIELD_COMMAND].data)
        TRY(encode_words(state, split->name, cells, lengths, error));
    TRY(move_files(state, entry, error));
    const char *alias = entry->cells[CELL_SPLIT_ALIAS].data;
    if (alias && !split->alias && !(split->alias = arena_string(&state->pack.memory, alias)))
        return FAIL_MEMORY(error);
    if (batch_writer_is_full(&state->writer, cells))
        TRY(write_batch_file(state, split, error));
    batch_writer_add(&state->writer, cells);
    state->written++;
    return NAVPACK_OK;
}

static navpack_status copy_split(finalizer *state, pack_split *split, spool_reader *in,
                                 navpack_error *error)
{
    const double total = (double)state->run->result->samples;
    for (const uint64_t last = state->written + split->samples; state->written < last;) {
        spool_entry entry;
        const navpack_status status = spool_next(in, split->name, &entry, error);
        TRY(status == NAVPACK_END ? fail_changed(state, error) : status);
        TRY(run_tick(state->run, PASSES_START + PASSES_FRACTION * (double)state->written / total,
                     error));
        /* Skipped inputs, and entries of other splits, have no id. */
        if (entry.cells[FIELD_ID].data &&
            !hash_map_get(&state->scan.rejected, &entry.offset, sizeof entry.offset))
            TRY(write_sample(state, split, &entry, error));
    }
    return state->writer.samples > 0 ? write_batch_file(state, split, error) : NAVPACK_OK;
}

static navpack_status write_split(finalizer *state, pack_split *split, navpack_error *error)
{
    spool_reader in;
    split->first_file = BUFFER_COUNT(&state->files, pack_file);
    state->run->result->batches +=
        DIVIDE_UP(split->samples, (uint64_t)state->pack.settings.batch_size);
    navpack_status status =
        spool_open(&in, state->ingested->folders, state->ingested->count, error);
    if (status == NAVPACK_OK)
        status = copy_split(state, split, &in, error);
    spool_close(&in);
    hash_map_free(&state->stem_uses);
    return status;
}

/* Writes the graph of the pack of --like or --base. Its file is kept unless scans were added. */
static navpack_status write_inherited_graph(finalizer *state, navpack_error *error)
{
    const nav_graph *graph = &state->run->like_graph;
    graph_draft draft = {0};
    graph_tables tables;
    navpack_status status;
    if (graph->node_count == state->run->like->node_count) {
        status = side_file_read(state->run->like, SIDE_GRAPH, &state->text, error);
    } else {
        graph_draft_add(&draft, graph);
        if ((status = graph_draft_finish(&draft, &tables, error)) == NAVPACK_OK)
            graph_file_make(&tables, &state->text);
        graph_draft_free(&draft);
    }
    TRY(status);
    state->pack.node_count = graph->node_count;
    return side_file_write(&state->pack, SIDE_GRAPH, state->staged.text, &state->text, error);
}

/* Copies the graph into the pack, if there is one. All shards have the same graph, so the first
 * shard's is used. */
static navpack_status write_graph(finalizer *state, navpack_error *error)
{
    file_path path;
    nav_graph graph;
    TRY(file_path_join(&path, state->ingested->folders[0], SPOOLED_GRAPH_NAME, error));
    const bool is_absent = file_kind_of(path.text) == FILE_ABSENT;
    const bool has_routes_of_like =
        !state->run->kind->options && schema_has(&state->pack.schema, FIELD_SCORING);
    if (is_absent && state->run->like_graph.scan_count > 0 &&
        (state->run->options.base || has_routes_of_like))
        return write_inherited_graph(state, error);
    if (is_absent && !schema_has(&state->pack.schema, FIELD_NODES))
        return NAVPACK_OK;
    TRY(file_read(path.text, &state->text, error));
    const navpack_status status = graph_file_parse(buffer_span(&state->text), &graph, error);
    state->pack.node_count = graph.node_count;
    graph_free(&graph);
    TRY_AT(status, error, "%s", path.text);
    return side_file_write(&state->pack, SIDE_GRAPH, state->staged.text, &state->text, error);
}

static navpack_status write_data(finalizer *state, navpack_error *error)
{
    const build_run *run = state->run;
    manifest *pack = &state->pack;
    pack->schema = state->scan.checker.fields;
    if (run->rules.kind == TOKENIZER_GIVEN || schema_lacks_masks(&pack->schema) ||
        schema_has(&pack->schema, FIELD_PATH_HEADINGS))
        schema_make_compact(&pack->schema);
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
    state->writer.pack = pack;
    for (size_t i = 0; i < pack->split_count; i++) {
        pack->splits[i] = (pack_split){.name = run->result->splits[i].name,
                                       .samples = run->result->splits[i].samples};
        TRY(write_split(state, &pack->splits[i], error));
    }
    if (run->rules.kind == TOKENIZER_GIVEN && run->rules.given_count == 0)
        pack->settings.tokenizer.given_count =
            MAX(1 + MAX(state->scan.seen.max_token_id, run->rules.padding_id),
                run->like ? run->like->settings.tokenizer.given_count : 0);
    pack->files = BUFFER_ITEMS(&state->files, pack_file);
    pack->file_count = BUFFER_COUNT(&state->files, pack_file);
    TRY(write_graph(state, error));
    TRY(side_file_write_vocabulary(pack, state->staged.text, &run->words, error));
    return side_file_write(pack, SIDE_SKIPPED, state->staged.text, &state->scan.skipped, error);
}

static navpack_status make_pack(finalizer *state, navpack_error *error)
{
    build_run *run = state->run;
    summary *result = run->result;
    if (run->options.base) {
        state->copies_base =
            run->out.access.folders.known && !file_is_same(run->options.base, run->out.out.text);
        TRY(base_join(run, state->ingested->folders[0], error));
    }
    TRY(corpus_scan_run(&state->scan, run, state->ingested, error));
    buffer_clear(&run->recorded);
    options_record(&run->options,
                   inherit_kind(run, schema_has(&state->scan.checker.fields, FIELD_SCORING)),
                   &run->recorded);
    TRY(buffer_status(&run->recorded, error));
    TRY(file_path_join(&state->staged, run->out.work.text, SCRATCH_PREFIX "data", error));
    TRY(folder_make(state->staged.text, error));
    TRY(write_data(state, error));
    TRY(warn_of_mistakes(&state->scan.seen, run, state->ingested, error));

    summary_write_counts(result, &state->counts);
    TRY(buffer_status(&state->counts, error));
    TRY(manifest_write(&state->pack, run->recorded.data, state->counts.data, &state->text,
                       &result->id, error));
    result->maps = state->pack.map_count;
    result->bytes = manifest_data_bytes(&state->pack) + state->text.size;
    return publish(run, state->staged.text, buffer_span(&state->text), result->id, error);
}

navpack_status finalize(build_run *run, const ingest_result *ingested, navpack_error *error)
{
    finalizer *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY(error);
    state->run = run;
    state->ingested = ingested;
    run->progress.phase = "finish";
    const navpack_status status = make_pack(state, error);

    buffer *buffers[] = {&state->files, &state->id, &state->token_ids, &state->counts,
                         &state->text};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    hash_map_free(&state->moved_files);
    batch_writer_free(&state->writer);
    arena_free(&state->widened);
    arena_free(&state->pack.memory);
    corpus_scan_free(&state->scan);
    free(state);
    return status;
}
