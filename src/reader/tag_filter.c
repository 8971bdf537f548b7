#include "reader/tag_filter.h"

#include <stdio.h>

#include "base/suggest.h"
#include "codec/utf8.h"
#include "text/unicode.h"
#include "text/words.h"

enum { MOST_TAGS_SHOWN = 5 };

typedef struct tag_walk {
    /* The tags asked for, as a pack stores them: trimmed and composed. Each counts its samples. */
    vocabulary tags;
    size_t unmet; /* how many have a count of 0 */
    bool until_all_met;
    suggestion nearest; /* to the first of them, among the tags that were passed over */
    char nearest_text[80];
    arena memory;
} tag_walk;

static navpack_status start_walk(tag_walk *walk, const char *const *tags, navpack_error *error)
{
    buffer spelled = {0};
    navpack_status status = NAVPACK_OK;
    for (const char *const *tag = tags; status == NAVPACK_OK && tag && *tag; tag++) {
        if (utf8_check(span_of(*tag), NULL) != NAVPACK_OK) {
            status = FAIL_USAGE(error, "a tag is not UTF-8 text");
            break;
        }
        buffer_clear(&spelled);
        unicode_put_composed(&spelled, utf8_trim(span_of(*tag)));
        status = spelled.failed ? FAIL_MEMORY(error)
                                : vocabulary_add(&walk->tags, buffer_span(&spelled), 0, error);
    }
    buffer_free(&spelled);
    walk->unmet = vocabulary_size(&walk->tags);
    return status;
}

static void end_walk(tag_walk *walk)
{
    vocabulary_free(&walk->tags);
    arena_free(&walk->memory);
}

static void offer_nearest(tag_walk *walk, const char *tag)
{
    suggestion_offer(&walk->nearest, tag);
    if (walk->nearest.nearest == tag) {
        snprintf(walk->nearest_text, sizeof walk->nearest_text, "%s", tag);
        walk->nearest.nearest = walk->nearest_text;
    }
}

static bool meet_tags(tag_walk *walk, span own)
{
    bool any = false;
    FOR_EACH_WORD (tag, own) {
        const int64_t place = vocabulary_find(&walk->tags, span_of(tag));
        if (place >= 0)
            walk->unmet -= vocabulary_at(&walk->tags, (size_t)place)->count++ == 0;
        else if (walk->nearest.typed)
            offer_nearest(walk, tag);
        any |= place >= 0;
    }
    return any;
}

/* `visit` may be NULL. */
static navpack_status visit_all(tag_walk *walk, dataset_cursor *at, bool filtered,
                                sample_visitor visit, void *context, navpack_error *error)
{
    const bool wanted[MOST_FIELDS] = {[FIELD_TAGS] = filtered, [FIELD_STEP_LENGTH] = visit != NULL};
    span cells[MOST_FIELDS];
    for (uint64_t number = 0;
         number < at->samples->length && (walk->unmet > 0 || !walk->until_all_met); number++) {
        arena_reset(&walk->memory);
        TRY(dataset_read_sample(at, number, wanted, &walk->memory, cells, error));
        const span steps = cells[FIELD_STEP_LENGTH];
        if ((!filtered || meet_tags(walk, cells[FIELD_TAGS])) && visit)
            TRY(visit(at, number, steps.size ? *(const uint64_t *)steps.data : 0, context, error));
    }
    return NAVPACK_OK;
}

static navpack_status walk_dataset(tag_walk *walk, dataset *samples, bool filtered,
                                   sample_visitor visit, void *context, navpack_error *error)
{
    dataset_cursor *at = dataset_new_cursor(samples);
    const navpack_status status =
        at ? visit_all(walk, at, filtered, visit, context, error) : FAIL_MEMORY(error);
    dataset_free_cursor(at);
    return status;
}

navpack_status tag_filter_visit(dataset *samples, const char *const *tags, sample_visitor visit,
                                void *context, navpack_error *error)
{
    tag_walk walk = {0};
    navpack_status status = start_walk(&walk, tags, error);
    if (status == NAVPACK_OK)
        status = walk_dataset(&walk, samples, tags != NULL, visit, context, error);
    end_walk(&walk);
    return status;
}

/* Starts a message about the tags that have not been met. */
static void name_unmet(const tag_walk *walk, const dataset *samples, const char *where,
                       navpack_error *message)
{
    error_format(message, NAVPACK_ERROR_USAGE, "%s: no sample of %s has the tag", samples->name,
                 where);
    for (size_t i = 0, shown = 0; i < vocabulary_size(&walk->tags) && shown < MOST_TAGS_SHOWN;
         i++) {
        const vocabulary_entry *tag = vocabulary_at(&walk->tags, i);
        if (tag->count == 0)
            error_append(message, "%s\"%.80s\"", shown++ ? " or " : " ", tag->word);
    }
    if (walk->unmet > MOST_TAGS_SHOWN)
        error_append(message, " or %zu more", walk->unmet - MOST_TAGS_SHOWN);
}

static navpack_status search_all_splits(tag_walk *walk, dataset *samples, navpack_error *error)
{
    const size_t count = vocabulary_size(&walk->tags);
    walk->nearest.typed = vocabulary_at(&walk->tags, 0)->word;
    for (size_t i = 0; walk->unmet == count && dataset_split_name(samples, i); i++) {
        dataset *other;
        TRY(dataset_open_split(samples, dataset_split_name(samples, i), &other, error));
        const navpack_status status = walk_dataset(walk, other, true, NULL, NULL, error);
        dataset_close(other);
        TRY(status);
    }
    if (walk->unmet < count)
        return NAVPACK_OK;
    name_unmet(walk, samples, "any split", error);
    if (walk->nearest.nearest)
        error_append(error, "; the nearest is \"%s\"", walk->nearest_text);
    else
        error_append(error, "; the pack has no tags");
    return NAVPACK_ERROR_USAGE;
}

static navpack_status check(tag_walk *walk, dataset *samples, const char *const *tags,
                            buffer *warnings, navpack_error *error)
{
    navpack_error warning;
    TRY(start_walk(walk, tags, error));
    TRY(walk_dataset(walk, samples, true, NULL, NULL, error));
    if (walk->unmet == 0)
        return NAVPACK_OK;
    name_unmet(walk, samples, samples->split, &warning);
    words_add(warnings, span_of(warning.message));
    TRY(buffer_status(warnings, error));
    return walk->unmet < vocabulary_size(&walk->tags) ? NAVPACK_OK
                                                      : search_all_splits(walk, samples, error);
}

navpack_status tag_filter_check(dataset *samples, const char *const *tags, buffer *warnings,
                                navpack_error *error)
{
    tag_walk walk = {.until_all_met = true};
    const navpack_status status = check(&walk, samples, tags, warnings, error);
    end_walk(&walk);
    return status;
}
