#include "dataset/mix.h"

#include <math.h>
#include <stdlib.h>

#include "dataset/agreement.h"
#include "dataset/pack_split.h"
#include "pack/graph_file.h"
#include "route/graph_draft.h"

typedef struct mix {
    dataset base;
    schema columns;
    pack_settings settings;
    dataset *parts[LIMIT_MIX_PARTS];
    const dataset *wordiest; /* the part with the longest vocabulary */
    double weights[LIMIT_MIX_PARTS], unrounded_weights[LIMIT_MIX_PARTS];

    /* If the parts' graphs differ, this is their union. Otherwise it is empty. */
    nav_graph graph;
    /* For each part whose graph is not the first part's, the index of each of its nodes in `graph`.
     * NULL for the other parts, whose nodes keep their indices. */
    int64_t *node_indices[LIMIT_MIX_PARTS];
} mix;

typedef struct mix_cursor {
    dataset_cursor base;
    dataset_cursor *parts[];
} mix_cursor;

static const dataset_type mix_type;

static const mix *mix_of(const dataset *samples)
{
    return (const mix *)samples;
}

static void close_mix(dataset *samples)
{
    mix *self = (mix *)samples;
    for (size_t i = 0; i < samples->part_count; i++)
        dataset_close(self->parts[i]);
    graph_free(&self->graph);
    free(self);
}

static void add_part(mix *self, dataset *part)
{
    const span identity[] = {
        {&self->base.id, sizeof(digest)}, {&part->id, sizeof(digest)}, span_of(part->split)};
    self->base.id = digest_of_parts(identity, COUNT_OF(identity));
    self->parts[self->base.part_count++] = part;
    self->base.length += part->length;
}

static navpack_status renumber_nodes(mix *self, size_t part, navpack_error *error)
{
    const nav_graph *own;
    TRY(dataset_load_graph(self->parts[part], &own, error));
    self->node_indices[part] = graph_indices_in(&self->graph, own, &self->graph.memory);
    return self->node_indices[part] ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status join_graphs(mix *self, navpack_error *error)
{
    const manifest *packs[LIMIT_MIX_PARTS];
    bool all_shared = true;
    for (size_t i = 0; i < self->base.part_count; i++) {
        packs[i] = self->parts[i]->storage->pack;
        all_shared &= graph_file_is_shared(packs[0], packs[i]);
    }
    if (all_shared || !schema_has(&self->columns, FIELD_NODES))
        return NAVPACK_OK;
    TRY(graph_file_read_union(packs, self->base.part_count, &self->graph, error));
    for (size_t i = 1; i < self->base.part_count; i++) {
        if (!graph_file_is_shared(packs[0], packs[i]))
            TRY(renumber_nodes(self, i, error));
    }
    return NAVPACK_OK;
}

/* Completes a mix whose parts have been added. If `status` is a failure, or the parts disagree, it
 * closes the mix. */
static navpack_status finish(mix *self, navpack_status status, dataset **out, navpack_error *error)
{
    dataset *whole = &self->base;
    whole->type = &mix_type;
    if (status == NAVPACK_OK)
        status = agreement_reach(self->parts, whole->part_count, &self->columns, &self->settings,
                                 &self->wordiest, error);
    if (status == NAVPACK_OK)
        status = join_graphs(self, error);
    if (status != NAVPACK_OK) {
        close_mix(whole);
        return status;
    }
    whole->parts = self->parts;
    whole->schema = &self->columns;
    whole->settings = &self->settings;
    whole->name = "the mix";
    whole->split = self->parts[0]->split;
    for (size_t i = 0; i < whole->part_count; i++) {
        const mask_style *style = &self->parts[i]->settings->mask;
        whole->masks_vary |= style->width != self->settings.mask.width ||
                             style->connect != self->settings.mask.connect;
    }
    *out = whole;
    return NAVPACK_OK;
}

static bool repeats_a_pack(const mix *self, size_t part)
{
    bool repeats = false;
    for (size_t i = 0; i < part; i++)
        repeats |= memcmp(&self->parts[i]->id, &self->parts[part]->id, sizeof(digest)) == 0;
    return repeats;
}

/* The new mix has each pack once. Any pack but the first may lack the split. */
static navpack_status open_split(const dataset *samples, const char *split, dataset **out,
                                 navpack_error *error)
{
    mix *other = calloc(1, sizeof *other);
    navpack_status status = NAVPACK_OK;
    *out = NULL;
    if (!other)
        return FAIL_MEMORY(error);
    for (size_t i = 0; status == NAVPACK_OK && i < samples->part_count; i++) {
        dataset *part;
        if (repeats_a_pack(mix_of(samples), i))
            continue;
        status = dataset_open_split(mix_of(samples)->parts[i], split, &part, error);
        if (status == NAVPACK_OK)
            add_part(other, part);
        else if (status == NAVPACK_ERROR_USAGE && i > 0)
            status = NAVPACK_OK;
    }
    return finish(other, status, out, error);
}

static navpack_status read_vocabulary(const dataset *samples, vocabulary *words,
                                      navpack_error *error)
{
    return dataset_read_vocabulary(mix_of(samples)->wordiest, words, error);
}

static navpack_status load_graph(dataset *samples, const nav_graph **out, navpack_error *error)
{
    const mix *self = mix_of(samples);
    *out = &self->graph;
    return self->graph.scan_count > 0 ? NAVPACK_OK : dataset_load_graph(self->parts[0], out, error);
}

static void release_cursor(dataset_cursor *reading)
{
    for (size_t i = 0; i < reading->samples->part_count; i++)
        dataset_release_cursor(((mix_cursor *)reading)->parts[i]);
}

static void free_cursor(dataset_cursor *reading)
{
    for (size_t i = 0; i < reading->samples->part_count; i++)
        dataset_free_cursor(((mix_cursor *)reading)->parts[i]);
    free(reading);
}

static dataset_cursor *new_cursor(dataset *samples)
{
    mix_cursor *cursors =
        calloc(1, sizeof *cursors + samples->part_count * sizeof(dataset_cursor *));
    if (!cursors)
        return NULL;
    cursors->base.samples = samples;
    for (size_t i = 0; i < samples->part_count; i++) {
        dataset *part = mix_of(samples)->parts[i];
        const double fraction = (double)part->length / (double)MAX(samples->length, 1);
        part->cache_bytes = (uint64_t)(fraction * (double)samples->cache_bytes);
        if (!(cursors->parts[i] = dataset_new_cursor(part))) {
            free_cursor(&cursors->base);
            return NULL;
        }
    }
    return &cursors->base;
}

static navpack_status read_sample(dataset_cursor *reading, uint64_t number, const bool *wanted,
                                  arena *memory, span *cells, navpack_error *error)
{
    const sample_origin from = dataset_origin(reading->samples, number);
    const int64_t *indices = mix_of(reading->samples)->node_indices[from.part];
    TRY(dataset_read_sample(((mix_cursor *)reading)->parts[from.part], from.index, wanted, memory,
                            cells, error));
    if (indices)
        field_renumber_nodes(cells, indices);
    return NAVPACK_OK;
}

static navpack_status read_steps(dataset_cursor *reading, uint64_t number, size_t id,
                                 step_range steps, void *out, navpack_error *error)
{
    const sample_origin from = dataset_origin(reading->samples, number);
    return dataset_read_steps(((mix_cursor *)reading)->parts[from.part], from.index, id, steps, out,
                              error);
}

static const dataset_type mix_type = {
    .close = close_mix,
    .open_split = open_split,
    .read_vocabulary = read_vocabulary,
    .load_graph = load_graph,
    .new_cursor = new_cursor,
    .release_cursor = release_cursor,
    .free_cursor = free_cursor,
    .read_sample = read_sample,
    .read_steps = read_steps,
};

/* Returns the simplest fraction that equals `ratio` but for rounding errors, so that the weights
 * 0.1 and 0.3 give exactly what 1 and 3 give. The candidates are the convergents of the ratio's
 * continued fraction. A small denominator is also recognised in weights that were float32. */
static double simplest_fraction(double ratio)
{
    double top[2] = {1, 0}, bottom[2] = {0, 1}; /* the convergent before this one, and this one */
    for (double rest = ratio; rest > 0 && bottom[1] < 1e12;) {
        const double term = floor(1 / rest);
        const double next_top = term * top[1] + top[0], next_bottom = term * bottom[1] + bottom[0];
        const double tolerance = next_bottom <= 100 ? 2e-7 : 1e-13;
        if (fabs(next_top / next_bottom - ratio) <= tolerance * ratio)
            return next_top / next_bottom;
        rest = 1 / rest - term;
        top[0] = top[1];
        bottom[0] = bottom[1];
        top[1] = next_top;
        bottom[1] = next_bottom;
    }
    return ratio;
}

/* Weights are kept as fractions of the largest, so that their sum is finite. */
static navpack_status take_weights(mix *self, const double *weights, size_t count,
                                   navpack_error *error)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(weights[i] >= 0 && isfinite(weights[i])))
            return FAIL_USAGE(error,
                              "a mix's weights must be finite, and not negative; part %zu has %g",
                              i, weights[i]);
        largest = MAX(largest, weights[i]);
    }
    if (largest == 0)
        return FAIL_USAGE(error, "a mix's weights are all zero; give some part a weight above 0");
    for (size_t i = 0; i < count; i++) {
        self->unrounded_weights[i] = weights[i] / largest;
        self->weights[i] = simplest_fraction(self->unrounded_weights[i]);
    }
    self->base.weights = self->weights;
    self->base.unrounded_weights = self->unrounded_weights;
    return NAVPACK_OK;
}

navpack_status mix_open(dataset **out, const char *const *folders, const char *const *splits,
                        const double *weights, size_t count, navpack_error *error)
{
    *out = NULL;
    if (count < 1 || count > LIMIT_MIX_PARTS)
        return FAIL_USAGE(error, "a mix has 1 to %d parts, not %zu", LIMIT_MIX_PARTS, count);
    mix *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_MEMORY(error);
    navpack_status status = weights ? take_weights(self, weights, count, error) : NAVPACK_OK;
    for (size_t i = 0; status == NAVPACK_OK && i < count; i++) {
        dataset *part;
        if (!folders || !splits || !folders[i] || !splits[i])
            status = FAIL_USAGE(error,
                                "each part of a mix needs a pack's folder and the name of a split");
        else if ((status = pack_split_open(&part, folders[i], splits[i], error)) == NAVPACK_OK)
            add_part(self, part);
    }
    return finish(self, status, out, error);
}
