#include "dataset/selection.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct selection {
    dataset base;
    dataset *all;
    uint64_t *places;
    uint64_t *sorted; /* the numbers of the samples, in order of their places */
} selection;

typedef struct selection_cursor {
    dataset_cursor base;
    dataset_cursor *at;
} selection_cursor;

static const selection *selection_of(const dataset *samples)
{
    return (const selection *)samples;
}

static dataset_cursor *inner(const dataset_cursor *reading)
{
    return ((const selection_cursor *)reading)->at;
}

static uint64_t place_of(const dataset_cursor *reading, uint64_t number)
{
    return selection_of(reading->samples)->places[number];
}

static void close_selection(dataset *samples)
{
    selection *self = (selection *)samples;
    dataset_close(self->all);
    free(self->places);
    free(self->sorted);
    free(self);
}

static const char *split_name(const dataset *samples, size_t place)
{
    return dataset_split_name(selection_of(samples)->all, place);
}

static navpack_status open_split(const dataset *samples, const char *split, dataset **out,
                                 navpack_error *error)
{
    return dataset_open_split(selection_of(samples)->all, split, out, error);
}

static navpack_status read_vocabulary(const dataset *samples, vocabulary *words,
                                      navpack_error *error)
{
    return dataset_read_vocabulary(selection_of(samples)->all, words, error);
}

static sample_origin origin(const dataset *samples, uint64_t number)
{
    return dataset_origin(selection_of(samples)->all, selection_of(samples)->places[number]);
}

static bool find(const dataset *samples, uint64_t original, uint64_t *number)
{
    const selection *self = selection_of(samples);
    const uint64_t *found = self->sorted;
    for (uint64_t count = samples->length; count > 1; count -= count / 2) {
        if (self->places[found[count / 2]] <= original)
            found += count / 2;
    }
    *number = *found;
    return samples->length > 0 && self->places[*found] == original;
}

static dataset_cursor *new_cursor(dataset *samples)
{
    dataset *all = selection_of(samples)->all;
    all->cache_bytes = samples->cache_bytes;
    selection_cursor *own = malloc(sizeof *own);
    if (own && (own->at = dataset_new_cursor(all))) {
        own->base.samples = samples;
        return &own->base;
    }
    free(own);
    return NULL;
}

static void rest_cursor(dataset_cursor *reading)
{
    dataset_rest_cursor(inner(reading));
}

static void free_cursor(dataset_cursor *reading)
{
    dataset_free_cursor(inner(reading));
    free(reading);
}

static navpack_status read_sample(dataset_cursor *reading, uint64_t number, const bool *wanted,
                                  arena *memory, span *cells, navpack_error *error)
{
    return dataset_read_sample(inner(reading), place_of(reading, number), wanted, memory, cells,
                               error);
}

static navpack_status read_steps(dataset_cursor *reading, uint64_t number, size_t id,
                                 step_range steps, void *out, navpack_error *error)
{
    return dataset_read_steps(inner(reading), place_of(reading, number), id, steps, out, error);
}

static navpack_status read_map(dataset_cursor *reading, uint64_t number, pixel_target to,
                               navpack_error *error)
{
    return dataset_read_map(inner(reading), place_of(reading, number), to, error);
}

static navpack_status read_tiles(dataset_cursor *reading, const tiled *raster, tile_run run,
                                 uint8_t *out, navpack_error *error)
{
    return dataset_read_tiles(inner(reading), raster, run, out, error);
}

static const dataset_type selection_type = {
    .close = close_selection,
    .split_name = split_name,
    .open_split = open_split,
    .read_vocabulary = read_vocabulary,
    .origin = origin,
    .find = find,
    .new_cursor = new_cursor,
    .rest_cursor = rest_cursor,
    .free_cursor = free_cursor,
    .read_sample = read_sample,
    .read_steps = read_steps,
    .read_map = read_map,
    .read_tiles = read_tiles,
};

typedef struct keyed {
    uint64_t key, number;
} keyed;

static int by_key(const void *a, const void *b)
{
    const keyed *first = a, *second = b;
    return first->key != second->key
               ? (first->key > second->key) - (first->key < second->key)
               : (first->number > second->number) - (first->number < second->number);
}

static void arrange(selection *self, const int64_t *places, keyed *order)
{
    const size_t count = self->base.length;
    for (size_t i = 0; i < count; i++)
        order[i] = (keyed){dataset_origin(self->all, (uint64_t)places[i]).part, i};
    if (self->base.weights)
        qsort(order, count, sizeof *order, by_key);
    for (size_t i = 0; i < count; i++) {
        self->places[i] = (uint64_t)places[order[i].number];
        order[i] = (keyed){self->places[i], i};
    }
    qsort(order, count, sizeof *order, by_key);
    for (size_t i = 0; i < count; i++)
        self->sorted[i] = order[i].number;
    const span parts[] = {{&self->all->choice, sizeof(digest)},
                          {self->places, count * sizeof *self->places}};
    self->base.choice = digest_of_parts(parts, COUNT_OF(parts));
}

navpack_status selection_wrap(dataset **samples, const int64_t *places, size_t count,
                              navpack_error *error)
{
    dataset *all = *samples;
    for (size_t i = 0; i < count; i++) {
        if ((uint64_t)places[i] >= all->length)
            return FAIL_USAGE(error,
                              "%s: indices has %" PRId64
                              ", which is out of range: \"%s\" has %" PRIu64
                              " samples, counted from 0",
                              all->name, places[i], all->split, all->length);
    }
    selection *self = malloc(sizeof *self);
    if (!self)
        return FAIL_MEMORY(error);
    *self = (selection){*all, NULL, calloc(count + 1, sizeof *self->places),
                        calloc(count + 1, sizeof *self->sorted)};
    self->base.type = &selection_type;
    self->base.length = count;
    keyed *order = calloc(count + 1, sizeof *order);
    const bool complete = order && self->places && self->sorted;
    if (complete) {
        self->all = all;
        arrange(self, places, order);
        *samples = &self->base;
    } else {
        close_selection(&self->base);
    }
    free(order);
    return complete ? NAVPACK_OK : FAIL_MEMORY(error);
}
