#include "dataset/single_sample.h"

static void do_nothing(dataset *samples)
{
    (void)samples;
}

static navpack_status open_split(const dataset *samples, const char *split, dataset **out,
                                 navpack_error *error)
{
    (void)out;
    return FAIL_USAGE(error, "%s: a single sample has no split \"%.80s\"", samples->name, split);
}

static navpack_status read_vocabulary(const dataset *samples, vocabulary *words,
                                      navpack_error *error)
{
    const vocabulary *source = ((const single_sample *)samples)->words;
    for (size_t i = 0; i < vocabulary_size(source); i++)
        TRY(vocabulary_add_new(words, vocabulary_at(source, i)->word, error));
    return NAVPACK_OK;
}

static navpack_status load_graph(dataset *samples, const nav_graph **out, navpack_error *error)
{
    (void)out;
    return FAIL_USAGE(error, "%s: a single sample has no graph", samples->name);
}

/* Reading changes nothing here, so all threads share one cursor. */
static dataset_cursor *new_cursor(dataset *samples)
{
    return &((single_sample *)samples)->cursor;
}

static void keep_cursor(dataset_cursor *at)
{
    (void)at;
}

static navpack_status read_sample(dataset_cursor *at, uint64_t number, const bool *wanted,
                                  arena *memory, span *cells, navpack_error *error)
{
    const single_sample *self = (const single_sample *)at->samples;
    static const digest only_map;
    const schema *columns = at->samples->schema;
    (void)number;
    for (size_t id = 0; id < columns->count; id++) {
        span source = self->cells[id].data ? self->cells[id] : field_default(&columns->fields[id]);
        if (columns->fields[id].role == ROLE_MAP)
            source = (span){&only_map, sizeof only_map};
        cells[id] = wanted[id] ? (span){arena_copy(memory, source.data, source.size), source.size}
                               : span_of("");
        if (!cells[id].data)
            return FAIL_MEMORY(error);
    }
    return NAVPACK_OK;
}

static navpack_status read_steps(dataset_cursor *at, uint64_t number, size_t id, step_range steps,
                                 void *out, navpack_error *error)
{
    const char *rows = ((const single_sample *)at->samples)->cells[id].data;
    const size_t row_bytes = field_row_bytes(&at->samples->schema->fields[id]);
    (void)number, (void)error;
    memcpy(out, rows + steps.first * row_bytes, steps.count * row_bytes);
    return NAVPACK_OK;
}

static const single_sample *owner_of(const storage *self)
{
    return (const single_sample *)((const char *)self - offsetof(single_sample, storage));
}

static navpack_status read_map(const storage *self, storage_reader *reader, digest name,
                               file_stamp *verified, pixel_target to, navpack_error *error)
{
    const span map = owner_of(self)->cells[FIELD_MAP];
    (void)reader, (void)name, (void)verified, (void)error;
    memcpy(to.pixels, map.data, map.size);
    return NAVPACK_OK;
}

static navpack_status read_tiles(const storage *self, storage_reader *reader, const tiled *raster,
                                 tile_run run, uint8_t *out, navpack_error *error)
{
    (void)reader, (void)error;
    tiles_cut(raster, &owner_of(self)->rasters[raster->name.bytes[0]], run, out);
    return NAVPACK_OK;
}

static const dataset_type single_type = {
    .close = do_nothing,
    .open_split = open_split,
    .read_vocabulary = read_vocabulary,
    .load_graph = load_graph,
    .new_cursor = new_cursor,
    .release_cursor = keep_cursor,
    .free_cursor = keep_cursor,
    .read_sample = read_sample,
    .read_steps = read_steps,
};

dataset *single_sample_init(single_sample *self, const manifest *like, const vocabulary *words,
                            const span *cells)
{
    *self = (single_sample){.base = {.type = &single_type,
                                     .length = 1,
                                     .schema = &like->schema,
                                     .settings = &like->settings,
                                     .storage = &self->storage,
                                     .name = like->folder,
                                     .split = ""},
                            .cursor = {&self->base},
                            .storage = {NULL, read_map, read_tiles},
                            .words = words,
                            .cells = cells};
    return &self->base;
}
