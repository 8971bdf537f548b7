#include "reader/tag_filter.h"

#include "codec/utf8.h"
#include "text/unicode.h"
#include "text/words.h"

typedef struct walk {
    dataset_cursor *at;
    buffer tags; /* as a pack stores them: trimmed and composed */
    arena memory;
} walk;

static navpack_status spell_tags(const char *const *tags, buffer *out, navpack_error *error)
{
    for (const char *const *tag = tags; tag && *tag; tag++) {
        if (utf8_check(span_of(*tag), NULL) != NAVPACK_OK)
            return FAIL_USAGE(error, "a tag is not UTF-8 text");
        unicode_put_composed(out, utf8_trim(span_of(*tag)));
        buffer_put_char(out, '\0');
    }
    return buffer_status(out, error);
}

static bool has_any(span own, span wanted)
{
    FOR_EACH_WORD (tag, own) {
        FOR_EACH_WORD (name, wanted) {
            if (strcmp(tag, name) == 0)
                return true;
        }
    }
    return false;
}

static navpack_status visit_all(walk *state, const char *const *tags, sample_visitor visit,
                                void *context, navpack_error *error)
{
    const bool wanted[MOST_FIELDS] = {[FIELD_TAGS] = tags != NULL, [FIELD_STEP_LENGTH] = true};
    span cells[MOST_FIELDS];
    TRY(spell_tags(tags, &state->tags, error));
    for (uint64_t number = 0; number < state->at->samples->length; number++) {
        arena_reset(&state->memory);
        TRY(dataset_read_sample(state->at, number, wanted, &state->memory, cells, error));
        const span steps = cells[FIELD_STEP_LENGTH];
        if (!tags || has_any(cells[FIELD_TAGS], buffer_span(&state->tags)))
            TRY(visit(state->at, number, steps.size ? *(const uint64_t *)steps.data : 0, context,
                      error));
    }
    return NAVPACK_OK;
}

navpack_status tag_filter_visit(dataset *samples, const char *const *tags, sample_visitor visit,
                                void *context, navpack_error *error)
{
    walk state = {.at = dataset_new_cursor(samples)};
    const navpack_status status =
        state.at ? visit_all(&state, tags, visit, context, error) : FAIL_MEMORY(error);
    arena_free(&state.memory);
    buffer_free(&state.tags);
    dataset_free_cursor(state.at);
    return status;
}
