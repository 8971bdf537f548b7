#include "dataset/pack_split.h"

#include <stdlib.h>

#include "os/process.h"
#include "pack/derived.h"
#include "pack/graph_file.h"
#include "pack/side_file.h"
#include "pack/steps.h"

typedef struct split_dataset {
    dataset base;
    const manifest *pack;
    manifest *owned; /* `pack` if this dataset must free it, or else NULL */
    const pack_split *split;
    storage files;
    nav_graph graph;
    bool has_graph; /* `graph` has been read */

    int64_t process; /* the process that `blocks` belongs to; 0 before the first cursor */
    block_cache *blocks;
    uint64_t block_bytes; /* the size that `blocks` was created with */
} split_dataset;

#define NOWHERE UINT64_MAX

typedef struct split_cursor {
    dataset_cursor base;
    cursor at;
    uint64_t number; /* of the sample that `at` is on, or NOWHERE */
} split_cursor;

static const split_dataset *dataset_of(const dataset_cursor *reading)
{
    return (const split_dataset *)reading->samples;
}

static void close_split(dataset *samples)
{
    split_dataset *self = (split_dataset *)samples;
    if (self->process == process_id())
        block_cache_free(self->blocks);
    graph_free(&self->graph);
    manifest_free(self->owned);
    free(self);
}

static navpack_status open_split(const dataset *samples, const char *split, dataset **out,
                                 navpack_error *error)
{
    return pack_split_over(out, ((const split_dataset *)samples)->pack, split, error);
}

static navpack_status read_vocabulary(const dataset *samples, vocabulary *words,
                                      navpack_error *error)
{
    return side_file_read_vocabulary(((const split_dataset *)samples)->pack, words, error);
}

static navpack_status load_graph(dataset *samples, const nav_graph **out, navpack_error *error)
{
    split_dataset *self = (split_dataset *)samples;
    if (!self->has_graph) {
        graph_free(&self->graph);
        TRY(graph_file_read(self->pack, &self->graph, error));
    }
    self->has_graph = true;
    *out = &self->graph;
    return NAVPACK_OK;
}

/* Creates the cache if necessary. A fork may have happened while it was locked or half changed, so
 * a child leaves the inherited one untouched and creates its own. */
static bool need_cache(split_dataset *self)
{
    if (self->process != process_id()) {
        self->process = process_id();
        self->blocks = NULL;
    }
    if (!self->blocks || self->block_bytes != self->base.cache_bytes) {
        block_cache_free(self->blocks);
        self->block_bytes = self->base.cache_bytes;
        self->blocks = block_cache_new(self->pack, self->block_bytes);
    }
    return self->blocks != NULL;
}

static dataset_cursor *new_cursor(dataset *samples)
{
    split_dataset *self = (split_dataset *)samples;
    split_cursor *state = need_cache(self) ? malloc(sizeof *state) : NULL;
    if (!state)
        return NULL;
    *state = (split_cursor){.base = {samples}, .at = cursor_over(self->blocks), .number = NOWHERE};
    return &state->base;
}

static void release_cursor(dataset_cursor *reading)
{
    cursor_release(&((split_cursor *)reading)->at);
}

static void free_cursor(dataset_cursor *reading)
{
    block_reader_free(&((split_cursor *)reading)->at.in);
    free(reading);
}

static navpack_status seek(dataset_cursor *reading, uint64_t number, cursor **at,
                           navpack_error *error)
{
    split_cursor *state = (split_cursor *)reading;
    *at = &state->at;
    if (state->number == number)
        return NAVPACK_OK;
    state->number = NOWHERE;
    TRY(cursor_seek(*at, dataset_of(reading)->split, number, error));
    state->number = number;
    return NAVPACK_OK;
}

static navpack_status read_sample(dataset_cursor *reading, uint64_t number, const bool *wanted,
                                  arena *memory, span *cells, navpack_error *error)
{
    cursor *at;
    TRY(seek(reading, number, &at, error));
    const schema *columns = reading->samples->schema;
    for (size_t id = 0; id < columns->count; id++) {
        cells[id] = (span){"", 0};
        if (wanted[id] && !columns->fields[id].derived)
            TRY(cursor_cell(at, id, memory, &cells[id], error));
    }
    return derived_read(at, &dataset_of(reading)->graph, wanted, memory, cells, error);
}

static navpack_status read_steps(dataset_cursor *reading, uint64_t number, size_t id,
                                 step_range steps, void *out, navpack_error *error)
{
    cursor *at;
    TRY(seek(reading, number, &at, error));
    return steps_read(at, id, steps.length, (row_range){steps.first, steps.count}, out, error);
}

static const dataset_type split_type = {
    .close = close_split,
    .open_split = open_split,
    .read_vocabulary = read_vocabulary,
    .load_graph = load_graph,
    .new_cursor = new_cursor,
    .release_cursor = release_cursor,
    .free_cursor = free_cursor,
    .read_sample = read_sample,
    .read_steps = read_steps,
};

navpack_status pack_split_over(dataset **out, const manifest *pack, const char *name,
                               navpack_error *error)
{
    const pack_split *split;
    *out = NULL;
    TRY(manifest_find_split(pack, name, &split, error));
    split_dataset *self = malloc(sizeof *self);
    if (!self)
        return FAIL_MEMORY(error);
    *self = (split_dataset){.base = {.type = &split_type,
                                     .length = split->samples,
                                     .schema = &pack->schema,
                                     .settings = &pack->settings,
                                     .storage = &self->files,
                                     .name = pack->folder,
                                     .split = split->name,
                                     .id = pack->id,
                                     .words = pack->side_files[SIDE_VOCAB].checksum},
                            .pack = pack,
                            .split = split,
                            .files = storage_of_pack(pack)};
    const nav_graph *graph;
    const navpack_status status = pack->schema.fields[FIELD_PATH].derived
                                      ? load_graph(&self->base, &graph, error)
                                      : NAVPACK_OK;
    if (status == NAVPACK_OK)
        *out = &self->base;
    else
        close_split(&self->base);
    return status;
}

navpack_status pack_split_open(dataset **out, const char *folder, const char *name,
                               navpack_error *error)
{
    manifest *pack;
    *out = NULL;
    TRY(manifest_load(&pack, folder, error));
    const navpack_status status = pack_split_over(out, pack, name, error);
    if (status == NAVPACK_OK)
        ((split_dataset *)*out)->owned = pack;
    else
        manifest_free(pack);
    return status;
}

navpack_status pack_split_walk(const manifest *pack, const char *name, const selection *chosen,
                               const sample_walk *walk, navpack_error *error)
{
    dataset *samples;
    TRY(pack_split_over(&samples, pack, name, error));
    const navpack_status status = selection_walk(samples, chosen, walk, error);
    dataset_close(samples);
    return status;
}
