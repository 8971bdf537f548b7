#include "reader/map_tensor.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "os/pages.h"
#include "pack/tile_file.h"

/* A task should write about this much, so that the cost of scheduling it is small in comparison. */
#define TASK_BYTES (256 * KIB)

/* A run is some rows of the batch that have the same map, and one task writes it. If many rows have
 * the same map, they are cut into several consecutive runs, so that all threads can help. Those
 * runs form a group. */
typedef struct map_run {
    const batch_row *const *rows;
    size_t count;
    struct map_run *group; /* the first run of its group */
    size_t group_runs;     /* the number of runs in the group; set only in the group's first run */
    /* How many of those have not been written yet; also only in the first run. */
    atomic_size_t unfinished;
    map_ref map; /* held until the whole group is finished, so that the map is loaded once */
} map_run;

static size_t row_bytes(const reader_config *config)
{
    return (size_t)config->mask.size * (size_t)config->mask.size *
           (size_t)config->samples->settings->channels * dtype_size(config->options.image_dtype);
}

navpack_status map_tensor_reserve(batch_draft *draft, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    const int64_t rows = (int64_t)draft->row_count, size = config->mask.size,
                  channels = config->samples->settings->channels;
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (tensor->kind != OUTPUT_IMAGE)
            continue;
        const navpack_tensor last = {
            .dtype = config->options.image_dtype, 4, {rows, size, size, channels}};
        const navpack_tensor first = {.dtype = last.dtype, 4, {rows, channels, size, size}};
        TRY(batch_draft_add_large(draft, tensor, config->options.channels_first ? first : last,
                                  error));
        draft->maps = (uint8_t *)*batch_draft_data(draft, tensor);
    }
    return NAVPACK_OK;
}

static int compare_maps(const batch_row *a, const batch_row *b)
{
    return memcmp(a->cells[FIELD_MAP].data, b->cells[FIELD_MAP].data, sizeof(digest));
}

static int by_map(const void *first, const void *second)
{
    return compare_maps(*(const batch_row *const *)first, *(const batch_row *const *)second);
}

static void cut_runs(map_plan *plan, const batch_row *const *rows, size_t count, size_t longest)
{
    map_run *run = NULL;
    for (size_t i = 0; i < count; i++) {
        const bool same = run && compare_maps(rows[i], *run->rows) == 0;
        if (!same || run->count == longest) {
            map_run *next = &plan->runs[plan->run_count++];
            next->rows = &rows[i];
            next->group = same ? run->group : next;
            next->group->unfinished = ++next->group->group_runs;
            run = next;
        }
        run->count++;
    }
}

navpack_status map_tensor_plan(const batch_draft *draft, map_plan *plan, size_t *tasks,
                               navpack_error *error)
{
    const reader_config *config = draft->context->config;
    const size_t threads = (size_t)config->options.threads;
    const size_t count = draft->row_count;
    assert(count > 0);
    const batch_row **rows = ARENA_NEW(&plan->memory, const batch_row *, count);
    plan->runs = ARENA_NEW(&plan->memory, map_run, count);
    if (!rows || !plan->runs)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        rows[i] = &draft->rows[i];
    qsort(rows, count, sizeof(const batch_row *), by_map);
    /* Each run shrinks its map again, which costs about as much as writing this many rows. */
    const size_t worth_shrinking = (size_t)config->divisor * (size_t)config->divisor;
    cut_runs(plan, rows, count, MAX(DIVIDE_UP(count, 4 * threads), worth_shrinking));
    plan->runs_per_task = MAX(TASK_BYTES / row_bytes(config) * plan->run_count / count, 1);
    *tasks = DIVIDE_UP(plan->run_count, plan->runs_per_task);
    return NAVPACK_OK;
}

/* Finds room for temporary image number 0 or 1. Each has the size of one of the batch's maps. */
static navpack_status scratch_pixels(const reader_config *config, thread_scratch *scratch,
                                     size_t number, uint8_t **out, navpack_error *error)
{
    const size_t bytes = row_bytes(config) / dtype_size(config->options.image_dtype);
    const size_t stride = ROUND_UP(bytes + PIXELS_SLACK, 4 * KIB);
    scratch->pixel_bytes = 2 * stride;
    if (!scratch->pixels && !(scratch->pixels = pages_alloc(scratch->pixel_bytes)))
        return FAIL_MEMORY(error);
    *out = scratch->pixels + number * stride;
    return NAVPACK_OK;
}

static navpack_status shrink_map(const reader_config *config, thread_scratch *scratch, image *map,
                                 navpack_error *error)
{
    uint8_t *small;
    TRY(scratch_pixels(config, scratch, 0, &small, error));
    buffer_clear(&scratch->sums);
    if (!buffer_extend(&scratch->sums,
                       (size_t)map->width * (size_t)map->channels * sizeof(uint32_t)))
        return FAIL_MEMORY(error);
    pixels_shrink(small, map, config->divisor, BUFFER_ITEMS(&scratch->sums, uint32_t));
    *map = (image){config->mask.size, config->mask.size, map->channels, small};
    return NAVPACK_OK;
}

static bool converts(const reader_config *config)
{
    return config->options.image_dtype != NAVPACK_UINT8 || config->options.channels_first;
}

static uint8_t *row_pixels(const batch_draft *draft, const batch_row *row)
{
    return draft->maps + (size_t)(row - draft->rows) * row_bytes(draft->context->config);
}

/* Writes a map that already has its final size and orientation, converting its type and layout. */
static void put_row(const batch_draft *draft, uint8_t *out, const image *map)
{
    const reader_config *config = draft->context->config;
    if (config->levels)
        levels_convert(config->levels, out, config->options.channels_first, map);
    else if (converts(config) || draft->streams)
        pixels_convert(&config->kernels, out, config->options.image_dtype,
                       config->options.channels_first, map);
    else
        memcpy(out, map->pixels, image_bytes(map));
}

static navpack_status write_view(const batch_draft *draft, const batch_row *row,
                                 const view_source *source, const affine *to_source,
                                 thread_scratch *scratch, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    image view = {config->mask.size, config->mask.size, source->shape.channels,
                  row_pixels(draft, row)};
    if (converts(config))
        TRY(scratch_pixels(config, scratch, 0, &view.pixels, error));
    TRY(view_blend(&config->kernels, source, to_source, config->options.crop.antialias, &view,
                   &scratch->view, error));
    if (view.pixels != row_pixels(draft, row))
        put_row(draft, row_pixels(draft, row), &view);
    return NAVPACK_OK;
}

/* Crops or turns a map, and then converts it. Whichever stage is the last writes straight into the
 * batch. */
static navpack_status write_row(const batch_draft *draft, const batch_row *row, image map,
                                thread_scratch *scratch, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    if (config->crops) {
        const view_source source = view_source_in_memory(&map);
        return write_view(draft, row, &source, &row->to_canvas, scratch, error);
    }
    uint8_t *out = row_pixels(draft, row);
    if (!orientation_is_identity(row->change)) {
        uint8_t *turned = out;
        if (converts(config))
            TRY(scratch_pixels(config, scratch, 1, &turned, error));
        pixels_orient(&config->kernels, turned, &map, row->change);
        map.pixels = turned;
    }
    if (map.pixels != out)
        put_row(draft, out, &map);
    return NAVPACK_OK;
}

navpack_status map_tensor_fill_from_tiles(const batch_draft *draft, size_t number,
                                          thread_scratch *scratch, navpack_error *error)
{
    const pack_settings *pack = draft->context->config->samples->settings;
    const batch_row *row = &draft->rows[number];
    const storage *from = dataset_part(draft->context->config->samples, row->origin.part)->storage;
    const tile_source source = tile_source_of(draft->context->tiles, from, &scratch->files,
                                              tiled_map(pack, row->cells[FIELD_TILES].data));
    const affine to_source = map_fit_to_raster(&row->to_canvas, row->cells[FIELD_MAP_CORNER],
                                               &source.base.shape, pack->mask.size);
    return write_view(draft, row, &source.base, &to_source, scratch, error);
}

static navpack_status write_rows(const batch_draft *draft, const map_run *run,
                                 thread_scratch *scratch, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    image map = settings_map_shape(config->samples->settings);
    map.pixels = (uint8_t *)run->map.pixels;
    if (config->divisor > 1)
        TRY(shrink_map(config, scratch, &map, error));
    for (size_t i = 0; i < run->count; i++)
        TRY(write_row(draft, run->rows[i], map, scratch, error));
    return NAVPACK_OK;
}

static navpack_status write_run(const batch_draft *draft, map_run *run, thread_scratch *scratch,
                                navpack_error *error)
{
    const reader_config *config = draft->context->config;
    map_cache *maps = draft->context->maps;
    const batch_row *first = run->rows[0];
    map_request request = {
        &scratch->files, first->origin.part, *(const digest *)first->cells[FIELD_MAP].data, {0}};
    const bool as_stored = !config->crops && config->divisor == 1 && !converts(config) &&
                           orientation_is_identity(first->change);
    if (as_stored && run->count == 1 && run->group->group_runs == 1)
        request.destination =
            (pixel_target){row_pixels(draft, first), draft->streams ? &config->kernels : NULL};

    navpack_status status;
    do {
        TRY(map_cache_acquire(maps, &request, &run->map, error));
        status = write_rows(draft, run, scratch, error);
    } while (!map_cache_confirm(maps, &run->map));

    if (status == NAVPACK_OK && --run->group->unfinished == 0) {
        for (size_t i = 0; i < run->group->group_runs; i++)
            map_cache_release(maps, &run->group[i].map);
    }
    return status;
}

navpack_status map_tensor_fill(const batch_draft *draft, const map_plan *plan, size_t task,
                               thread_scratch *scratch, navpack_error *error)
{
    const size_t first = task * plan->runs_per_task;
    for (size_t i = first; i < MIN(first + plan->runs_per_task, plan->run_count); i++)
        TRY(write_run(draft, &plan->runs[i], scratch, error));
    return NAVPACK_OK;
}

void map_tensor_reset(const batch_draft *draft, map_plan *plan)
{
    for (size_t i = 0; i < plan->run_count; i++)
        map_cache_release(draft->context->maps, &plan->runs[i].map);
    plan->run_count = 0;
    arena_reset(&plan->memory);
}
