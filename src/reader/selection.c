#include "reader/selection.h"

#include "decode/utf8.h"
#include "pack/steps.h"
#include "text/unicode.h"
#include "text/words.h"

typedef struct episode {
    uint64_t sample;
    uint64_t steps;
    uint64_t first_item;
} episode;

navpack_status selection_spell_tags(const char *const *tags, buffer *out, navpack_error *error)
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

navpack_status selection_wants(cursor *at, const buffer *tags, arena *scratch, bool *wanted,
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

static navpack_status list_episodes(selection *out, cursor *at, buffer *tags, arena *scratch,
                                    navpack_error *error)
{
    const plan *reading = out->reading;
    TRY(selection_spell_tags(reading->options.tags, tags, error));
    for (uint64_t sample = 0; sample < reading->split->samples; sample++) {
        episode next = {.sample = sample, .first_item = out->items};
        bool wanted;
        arena_reset(scratch);
        TRY(cursor_seek(at, reading->split, sample, error));
        TRY(selection_wants(at, tags, scratch, &wanted, error));
        if (!wanted)
            continue;
        TRY(steps_length(at, &next.steps, error));
        const int64_t items = count_items(&reading->options.window, next.steps);
        out->too_short += items < 1;
        out->items += (uint64_t)MAX(items, 0);
        if (items > 0)
            buffer_append(&out->episodes, &next, sizeof next);
    }
    return buffer_status(&out->episodes, error);
}

navpack_status selection_make(selection *out, const plan *reading, block_cache *cache,
                              navpack_error *error)
{
    out->reading = reading;
    out->listed = reading->options.tags || reading->window_size || reading->step_count > 0;
    if (!out->listed) {
        out->items = reading->split->samples;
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

void selection_free(selection *chosen)
{
    buffer_free(&chosen->episodes);
}

selected selection_item(const selection *chosen, uint64_t item)
{
    if (!chosen->listed)
        return (selected){.sample = item};
    const episode *found = BUFFER_ITEMS(&chosen->episodes, episode);
    for (size_t count = BUFFER_COUNT(&chosen->episodes, episode); count > 1; count -= count / 2) {
        if (found[count / 2].first_item <= item)
            found += count / 2;
    }
    const navpack_window *window = &chosen->reading->options.window;
    const int64_t lead =
        window->seq_length && window->pad_frame_stack ? window->frame_stack - 1 : 0;
    return (selected){found->sample, found->steps, (int64_t)(item - found->first_item) - lead};
}

digest selection_digest(const selection *chosen)
{
    const plan *reading = chosen->reading;
    const navpack_window *window = &reading->options.window;
    const int32_t shape[] = {window->seq_length, window->frame_stack, window->pad_seq_length,
                             window->pad_frame_stack};
    /* Which fields are read must make no difference, though it decides whether there is a list. */
    const bool whole = !reading->window_size && chosen->items == reading->split->samples;
    const span parts[] = {{&chosen->items, sizeof chosen->items},
                          {buffer_text(&chosen->episodes), whole ? 0 : chosen->episodes.size},
                          {shape, reading->window_size ? sizeof shape : 0}};
    return digest_of_parts(parts, COUNT_OF(parts));
}
