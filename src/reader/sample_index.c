#include "reader/sample_index.h"

#include "reader/tag_filter.h"

typedef struct episode {
    uint64_t sample;
    uint64_t steps;
    uint64_t first_item;
} episode;

static int64_t count_items(const navpack_window *window, uint64_t steps)
{
    if (window->seq_length == 0)
        return 1;
    return (int64_t)steps - (window->pad_frame_stack ? 0 : window->frame_stack - 1) -
           (window->pad_seq_length ? 0 : window->seq_length - 1);
}

static navpack_status list_episode(dataset_cursor *at, uint64_t number, uint64_t steps,
                                   void *context, navpack_error *error)
{
    sample_index *index = context;
    const episode next = {.sample = number, .steps = steps, .first_item = index->items};
    const int64_t items = count_items(&index->config->options.window, steps);
    (void)at;
    index->too_short += items < 1;
    index->items += (uint64_t)MAX(items, 0);
    if (items > 0)
        buffer_append(&index->episodes, &next, sizeof next);
    return buffer_status(&index->episodes, error);
}

navpack_status sample_index_make(sample_index *out, const reader_config *config,
                                 navpack_error *error)
{
    *out = (sample_index){.config = config};
    out->listed = config->options.tags || config->window_size || config->outputs.has_steps;
    if (out->listed)
        return tag_filter_visit(config->samples, config->options.tags, list_episode, out, error);
    out->items = config->samples->length;
    return NAVPACK_OK;
}

void sample_index_free(sample_index *index)
{
    buffer_free(&index->episodes);
}

index_item sample_index_item(const sample_index *index, uint64_t item)
{
    assert(item < index->items);
    if (!index->listed)
        return (index_item){.sample = item};
    const episode *found = BUFFER_ITEMS(&index->episodes, episode);
    for (size_t count = BUFFER_COUNT(&index->episodes, episode); count > 1; count -= count / 2) {
        if (found[count / 2].first_item <= item)
            found += count / 2;
    }
    const navpack_window *window = &index->config->options.window;
    const int64_t lead =
        window->seq_length && window->pad_frame_stack ? window->frame_stack - 1 : 0;
    return (index_item){found->sample, found->steps, (int64_t)(item - found->first_item) - lead};
}

bool sample_index_find(const sample_index *index, uint64_t sample, uint64_t *item)
{
    *item = sample;
    if (!index->listed || index->items == 0)
        return sample < index->items;
    const episode *found = BUFFER_ITEMS(&index->episodes, episode);
    for (size_t count = BUFFER_COUNT(&index->episodes, episode); count > 1; count -= count / 2) {
        if (found[count / 2].sample <= sample)
            found += count / 2;
    }
    *item = found->first_item;
    return found->sample == sample;
}

digest sample_index_digest(const sample_index *index)
{
    const reader_config *config = index->config;
    const digest *choice = &config->samples->choice;
    const navpack_window *window = &config->options.window;
    const int32_t shape[] = {window->seq_length, window->frame_stack, window->pad_seq_length,
                             window->pad_frame_stack};
    /* Which fields are read must make no difference, though it decides whether there is a list. */
    const bool whole = !config->window_size && index->items == config->samples->length;
    const span parts[] = {
        {&index->items, sizeof index->items},
        {buffer_text(&index->episodes), whole ? 0 : index->episodes.size},
        {shape, config->window_size ? sizeof shape : 0},
        {choice, memcmp(choice, &(digest){{0}}, sizeof *choice) != 0 ? sizeof *choice : 0}};
    return digest_of_parts(parts, COUNT_OF(parts));
}
