#include "reader/sample_index.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dataset/selection.h"

/* A selected sample. Saved states hold a digest of these bytes, so the layout cannot change. */
typedef struct entry {
    uint64_t sample;
    uint64_t steps;
    uint64_t first_item;
} entry;

typedef struct sort_key {
    uint64_t key;
    uint64_t index; /* before sorting; it breaks ties, which makes the sort stable */
} sort_key;

static int compare_keys(const void *a, const void *b)
{
    const sort_key *first = a, *second = b;
    return first->key != second->key
               ? (first->key > second->key) - (first->key < second->key)
               : (first->index > second->index) - (first->index < second->index);
}

/* Checks the option `indices` and copies it. A weighted mix needs the items of each part to be
 * together, so there the copy is sorted by part. */
static navpack_status copy_indices(const reader_config *config, sort_key *order, uint64_t *out,
                                   navpack_error *error)
{
    const dataset *samples = config->samples;
    const int64_t *given = config->options.indices.places;
    const size_t count = config->options.indices.count;
    for (size_t i = 0; i < count; i++) {
        if ((uint64_t)given[i] >= samples->length)
            return FAIL_USAGE(error,
                              "%s: indices has %" PRId64
                              ", which is out of range: \"%s\" has %" PRIu64
                              " samples, counted from 0",
                              samples->name, given[i], samples->split, samples->length);
        order[i] = (sort_key){dataset_origin(samples, (uint64_t)given[i]).part, i};
    }
    if (samples->weights)
        qsort(order, count, sizeof *order, compare_keys);
    for (size_t i = 0; i < count; i++)
        out[i] = (uint64_t)given[order[i].index];
    return NAVPACK_OK;
}

static int64_t count_items(const navpack_window *window, uint64_t steps)
{
    if (window->seq_length == 0)
        return 1;
    return (int64_t)steps - (window->pad_frame_stack ? 0 : window->frame_stack - 1) -
           (window->pad_seq_length ? 0 : window->seq_length - 1);
}

/* Until resolve_candidates has run, an entry's `sample` is its index among the candidates. */
static void add_entry(sample_index *index, uint64_t candidate, uint64_t steps)
{
    const entry added = {candidate, steps, index->items};
    const int64_t items = count_items(&index->config->options.window, steps);
    if (items < 1) {
        index->too_short++;
        return;
    }
    index->items += (uint64_t)items;
    buffer_append(&index->entries, &added, sizeof added);
}

static navpack_status add_sample(const selected_sample *sample, void *context, navpack_error *error)
{
    sample_index *index = context;
    index->max_points = MAX(index->max_points, sample->cells[FIELD_PATH].size / sizeof(point));
    index->max_steps = MAX(index->max_steps, selected_steps(sample));
    add_entry(index, sample->candidate, selected_steps(sample));
    return buffer_status(&index->entries, error);
}

/* Samples are read only if their tags, or their numbers of steps or points, are needed. */
static navpack_status list_entries(sample_index *index, reader_config *config,
                                   const selection *chosen, navpack_error *error)
{
    const bool measures_paths = config->options.static_shapes && config->reads[FIELD_PATH];
    const bool reads =
        chosen->tags || config->window_size || config->outputs.has_steps || measures_paths;
    index->listed = reads || chosen->numbers;
    if (reads) {
        const sample_walk walk = {{[FIELD_STEP_LENGTH] = true, [FIELD_PATH] = measures_paths},
                                  add_sample,
                                  index,
                                  &config->warnings};
        return selection_walk(config->samples, chosen, &walk, error);
    }
    for (uint64_t i = 0; i < chosen->count; i++)
        add_entry(index, i, 0);
    if (!index->listed)
        index->items = config->samples->length;
    return buffer_status(&index->entries, error);
}

/* Saved states hold the result, so what goes into it cannot change. */
static digest identify(const sample_index *index, const selection *chosen, const double *weights)
{
    const reader_config *config = index->config;
    digest choice = {{0}};
    if (weights)
        choice = digest_of(weights, config->samples->part_count * sizeof *weights);
    if (chosen->numbers) {
        const span both[] = {{&choice, sizeof choice},
                             {chosen->numbers, chosen->count * sizeof *chosen->numbers}};
        choice = digest_of_parts(both, COUNT_OF(both));
    }
    const navpack_window *window = &config->options.window;
    const int32_t shape[] = {window->seq_length, window->frame_stack, window->pad_seq_length,
                             window->pad_frame_stack};
    /* The option `fields` decides whether there are entries, and must not change the digest. So
     * entries count only if they say more than "every candidate". */
    const bool every_candidate = !config->window_size && index->items == config->candidates;
    const span parts[] = {{&index->items, sizeof index->items},
                          {buffer_text(&index->entries), every_candidate ? 0 : index->entries.size},
                          {shape, config->window_size ? sizeof shape : 0},
                          {&choice, weights || chosen->numbers ? sizeof choice : 0}};
    return digest_of_parts(parts, COUNT_OF(parts));
}

static void resolve_candidates(sample_index *index, const uint64_t *numbers)
{
    entry *entries = BUFFER_ITEMS(&index->entries, entry);
    const size_t count = BUFFER_COUNT(&index->entries, entry);
    for (size_t i = 0; i < count; i++) {
        entries[i].sample = numbers[entries[i].sample];
        index->by_sample[i] = (sort_key){entries[i].sample, i};
    }
    qsort(index->by_sample, count, sizeof *index->by_sample, compare_keys);
}

/* `numbers` has room for the option `indices`, or is NULL if that is not given. */
static navpack_status fill(sample_index *index, reader_config *config, uint64_t *numbers,
                           navpack_error *error)
{
    const selection chosen = {numbers, numbers ? config->candidates : 0, config->options.tags};
    if (numbers)
        TRY(copy_indices(config, index->by_sample, numbers, error));
    TRY(list_entries(index, config, &chosen, error));
    if (config->options.static_shapes) {
        config->static_points = MAX(index->max_points, 1); /* a start counts as a node */
        config->static_steps = index->max_steps;
    }
    index->identity = identify(index, &chosen, config->samples->weights);
    index->unrounded_identity = identify(index, &chosen, config->samples->unrounded_weights);
    if (numbers)
        resolve_candidates(index, numbers);
    return NAVPACK_OK;
}

navpack_status sample_index_make(sample_index *out, reader_config *config, navpack_error *error)
{
    *out = (sample_index){.config = config};
    if (!config->options.indices.places)
        return fill(out, config, NULL, error);
    uint64_t *numbers = calloc(config->candidates + 1, sizeof *numbers);
    out->by_sample = calloc(config->candidates + 1, sizeof *out->by_sample);
    const navpack_status status =
        numbers && out->by_sample ? fill(out, config, numbers, error) : FAIL_MEMORY(error);
    free(numbers);
    return status;
}

void sample_index_free(sample_index *index)
{
    buffer_free(&index->entries);
    free(index->by_sample);
}

index_item sample_index_item(const sample_index *index, uint64_t item)
{
    assert(item < index->items);
    if (!index->listed)
        return (index_item){.sample = item};
    const entry *found = BUFFER_ITEMS(&index->entries, entry);
    const navpack_window *window = &index->config->options.window;
    if (window->seq_length == 0)
        return (index_item){found[item].sample, found[item].steps, 0};

    for (size_t count = BUFFER_COUNT(&index->entries, entry); count > 1; count -= count / 2) {
        if (found[count / 2].first_item <= item)
            found += count / 2;
    }
    const int64_t padding = window->pad_frame_stack ? window->frame_stack - 1 : 0;
    return (index_item){found->sample, found->steps, (int64_t)(item - found->first_item) - padding};
}

/* The item that comes `n`th when items are sorted by their sample's number. */
static uint64_t nth_by_sample(const sample_index *index, uint64_t n)
{
    return index->by_sample ? index->by_sample[n].index : n;
}

bool sample_index_find(const sample_index *index, uint64_t sample, uint64_t *item)
{
    *item = sample;
    if (!index->listed || index->items == 0)
        return sample < index->items;
    const entry *entries = BUFFER_ITEMS(&index->entries, entry);
    uint64_t low = 0;
    for (uint64_t count = index->items; count > 1; count -= count / 2) {
        if (entries[nth_by_sample(index, low + count / 2)].sample <= sample)
            low += count / 2;
    }
    *item = nth_by_sample(index, low);
    return entries[*item].sample == sample;
}
