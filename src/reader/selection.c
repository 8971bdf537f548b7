#include "reader/selection.h"

#include "text/words.h"

static bool has_any(span tags, const char *const *wanted)
{
    FOR_EACH_WORD (tag, tags) {
        for (const char *const *name = wanted; *name; name++) {
            if (strcmp(tag, *name) == 0)
                return true;
        }
    }
    return false;
}

static navpack_status filter(selection *out, const plan *reading, cursor *at, arena *memory,
                             navpack_error *error)
{
    for (uint64_t sample = 0; sample < reading->split->samples; sample++) {
        span tags;
        arena_reset(memory);
        TRY(cursor_seek(at, reading->split, sample, error));
        TRY(cursor_cell(at, FIELD_TAGS, memory, &tags, error));
        if (has_any(tags, reading->options.tags))
            buffer_append(&out->samples, &sample, sizeof sample);
    }
    out->items = BUFFER_COUNT(&out->samples, uint64_t);
    return buffer_status(&out->samples, error);
}

navpack_status selection_make(selection *out, const plan *reading, block_cache *cache,
                              navpack_error *error)
{
    out->items = reading->split->samples;
    out->filtered = reading->options.tags != NULL;
    if (!out->filtered)
        return NAVPACK_OK;
    cursor at = cursor_over(cache);
    arena memory = {0};
    const navpack_status status = filter(out, reading, &at, &memory, error);
    arena_free(&memory);
    cursor_release(&at);
    return status;
}

void selection_free(selection *chosen)
{
    buffer_free(&chosen->samples);
}

uint64_t selection_sample(const selection *chosen, uint64_t item)
{
    return chosen->filtered ? BUFFER_ITEMS(&chosen->samples, uint64_t)[item] : item;
}

digest selection_digest(const selection *chosen)
{
    const span parts[] = {{&chosen->items, sizeof chosen->items}, buffer_span(&chosen->samples)};
    return digest_of_parts(parts, COUNT_OF(parts));
}
