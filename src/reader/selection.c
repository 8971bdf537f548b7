#include "reader/selection.h"

#include "decode/utf8.h"
#include "text/unicode.h"
#include "text/words.h"

/* Tags are stored trimmed and composed, so those asked for are too. */
static navpack_status spell_as_stored(const char *const *tags, buffer *out, navpack_error *error)
{
    for (; *tags; tags++) {
        if (utf8_check(span_of(*tags), NULL) != NAVPACK_OK)
            return FAIL_USAGE(error, "a tag is not UTF-8 text");
        unicode_put_composed(out, utf8_trim(span_of(*tags)));
        buffer_put_char(out, '\0');
    }
    return buffer_status(out, error);
}

static bool has_any(span tags, span wanted)
{
    FOR_EACH_WORD (tag, tags) {
        FOR_EACH_WORD (name, wanted) {
            if (strcmp(tag, name) == 0)
                return true;
        }
    }
    return false;
}

static navpack_status filter(selection *out, const plan *reading, span wanted, cursor *at,
                             arena *memory, navpack_error *error)
{
    for (uint64_t sample = 0; sample < reading->split->samples; sample++) {
        span tags;
        arena_reset(memory);
        TRY(cursor_seek(at, reading->split, sample, error));
        TRY(cursor_cell(at, FIELD_TAGS, memory, &tags, error));
        if (has_any(tags, wanted))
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
    buffer wanted = {0};
    navpack_status status = spell_as_stored(reading->options.tags, &wanted, error);
    if (status == NAVPACK_OK)
        status = filter(out, reading, buffer_span(&wanted), &at, &memory, error);
    buffer_free(&wanted);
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
