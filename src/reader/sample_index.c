#include "reader/sample_index.h"

#include "codec/utf8.h"
#include "pack/steps.h"
#include "text/unicode.h"
#include "text/words.h"

typedef struct episode {
    uint64_t sample;
    uint64_t steps;
    uint64_t first_item;
} episode;

navpack_status sample_index_spell_tags(const char *const *tags, buffer *out, navpack_error *error)
{
    for (const char *const *tag = tags; tag && *tag; tag++) {
        if (utf8_check(span_of(*tag), NULL) != NAVPACK_OK)
            return FAIL_USAGE(error, "a tag is not UTF-8 text");
        unicode_put_composed(out, utf8_trim(span_of(*tag)));
        buffer_put_char(out, '\0');
    }
    if (tags)
        buffer_put(out, "");
    return buffer_status(out, error);
}

navpack_status sample_index_wants(cursor *at, const buffer *tags, arena *scratch, bool *wanted,
                                  navpack_error *error)
{
    const span names = buffer_span(tags);
    span own = span_of("");
    *wanted = !tags->data;
    if (tags->data)
        TRY(cursor_cell(at, FIELD_TAGS, scratch, &own, error));
    FOR_EACH_WORD (tag, own) {
        FOR_EACH_WORD (name, names)
            *wanted |= strcmp(tag, name) == 0;
    }
    return NAVPACK_OK;
}

static int64_t count_items(const navpack_window *window, uint64_t steps)
{
    if (window->seq_length == 0)
        return 1;
    return (int64_t)steps - (window->pad_frame_stack ? 0 : window->frame_stack - 1) -
           (window->pad_seq_length ? 0 : window->seq_length - 1);
}

static navpack_status list_episodes(sample_index *out, cursor *at, buffer *tags, arena *scratch,
                                    navpack_error *error)
{
    const reader_config *config = out->config;
    TRY(sample_index_spell_tags(config->options.tags, tags, error));
    for (uint64_t sample = 0; sample < config->split->samples; sample++) {
        episode next = {.sample = sample, .first_item = out->items};
        bool wanted;
        arena_reset(scratch);
        TRY(cursor_seek(at, config->split, sample, error));
        TRY(sample_index_wants(at, tags, scratch, &wanted, error));
        if (!wanted)
            continue;
        TRY(steps_length(at, &next.steps, error));
        const int64_t items = count_items(&config->options.window, next.steps);
        out->too_short += items < 1;
        out->items += (uint64_t)MAX(items, 0);
        if (items > 0)
            buffer_append(&out->episodes, &next, sizeof next);
    }
    return buffer_status(&out->episodes, error);
}

navpack_status sample_index_make(sample_index *out, const reader_config *config, block_cache *cache,
                                 navpack_error *error)
{
    out->config = config;
    out->listed = config->options.tags || config->window_size || config->step_count > 0;
    if (!out->listed) {
        out->items = config->split->samples;
        return NAVPACK_OK;
    }
    cursor at = cursor_over(cache);
    arena scratch = {0};
    buffer tags = {0};
    const navpack_status status = list_episodes(out, &at, &tags, &scratch, error);
    buffer_free(&tags);
    arena_free(&scratch);
    cursor_release(&at);
    return status;
}

void sample_index_free(sample_index *index)
{
    buffer_free(&index->episodes);
}

index_item sample_index_item(const sample_index *index, uint64_t item)
{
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

digest sample_index_digest(const sample_index *index)
{
    const reader_config *config = index->config;
    const navpack_window *window = &config->options.window;
    const int32_t shape[] = {window->seq_length, window->frame_stack, window->pad_seq_length,
                             window->pad_frame_stack};
    /* Which fields are read must make no difference, though it decides whether there is a list. */
    const bool whole = !config->window_size && index->items == config->split->samples;
    const span parts[] = {{&index->items, sizeof index->items},
                          {buffer_text(&index->episodes), whole ? 0 : index->episodes.size},
                          {shape, config->window_size ? sizeof shape : 0}};
    return digest_of_parts(parts, COUNT_OF(parts));
}
