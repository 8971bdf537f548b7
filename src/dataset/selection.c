#include "dataset/selection.h"

#include <stdlib.h>

#include "base/suggest.h"
#include "codec/utf8.h"
#include "text/string_list.h"
#include "text/unicode.h"

enum { MAX_TAGS_SHOWN = 5, MAX_SUGGESTION_CANDIDATES = 4096 };

typedef struct tag_filter {
    vocabulary wanted; /* each entry's count is the number of samples with that tag */
    vocabulary others; /* tags that were seen and not wanted, to suggest for a mistyped one */
} tag_filter;

/* A pack stores tags trimmed and in Unicode's composed form. */
static navpack_status want_tag(tag_filter *filter, const char *tag, navpack_error *error)
{
    if (utf8_check(span_of(tag), NULL) != NAVPACK_OK)
        return FAIL_USAGE(error, "a tag is not UTF-8 text");
    buffer stored = {0};
    unicode_put_composed(&stored, utf8_trim(span_of(tag)));
    const navpack_status status =
        stored.failed ? FAIL_MEMORY(error)
                      : vocabulary_add(&filter->wanted, buffer_span(&stored), 0, error);
    buffer_free(&stored);
    return status;
}

static navpack_status match_tags(tag_filter *filter, span tags, bool *matches, navpack_error *error)
{
    *matches = false;
    FOR_EACH_STRING (tag, tags) {
        const int64_t index = vocabulary_find(&filter->wanted, span_of(tag));
        if (index >= 0) {
            vocabulary_at(&filter->wanted, (size_t)index)->count++;
            *matches = true;
        } else if (vocabulary_size(&filter->others) < MAX_SUGGESTION_CANDIDATES) {
            TRY(vocabulary_add(&filter->others, span_of(tag), 0, error));
        }
    }
    return NAVPACK_OK;
}

static navpack_status warn_of_unused_tags(const tag_filter *filter, const dataset *samples,
                                          string_list *warnings, navpack_error *error)
{
    navpack_error warning;
    suggestion best = {0};
    size_t unused = 0;
    error_format(&warning, NAVPACK_OK, "%s: no sample of %s has the tag", samples->name,
                 samples->split);
    for (size_t i = 0; i < vocabulary_size(&filter->wanted); i++) {
        const vocabulary_entry *tag = vocabulary_at(&filter->wanted, i);
        if (tag->count > 0 || unused++ >= MAX_TAGS_SHOWN)
            continue;
        error_append(&warning, "%s\"%.80s\"", unused > 1 ? " or " : " ", tag->word);
        if (unused == 1)
            best.typed = tag->word;
    }
    if (unused == 0)
        return NAVPACK_OK;
    if (unused > MAX_TAGS_SHOWN)
        error_append(&warning, " or %zu more", unused - MAX_TAGS_SHOWN);

    for (size_t i = 0; i < vocabulary_size(&filter->others); i++)
        suggestion_consider(&best, vocabulary_at(&filter->others, i)->word);
    if (suggestion_is_near(&best))
        error_append(&warning, "; the nearest is \"%.80s\"", best.nearest);
    string_list_add(warnings, span_of(warning.message));
    return buffer_status(warnings, error);
}

static navpack_status visit_all(dataset_cursor *at, const selection *chosen,
                                const sample_walk *walk, tag_filter *filter, arena *memory,
                                navpack_error *error)
{
    bool wanted[MAX_FIELDS];
    memcpy(wanted, walk->wanted, sizeof wanted);
    wanted[FIELD_TAGS] |= chosen->tags != NULL;
    for (const char *const *tag = chosen->tags; tag && *tag; tag++)
        TRY(want_tag(filter, *tag, error));

    const uint64_t candidates = chosen->numbers ? chosen->count : at->samples->length;
    for (uint64_t i = 0; i < candidates; i++) {
        span cells[MAX_FIELDS];
        const selected_sample sample = {chosen->numbers ? chosen->numbers[i] : i, i, cells, at};
        bool matches = true;
        arena_reset(memory);
        TRY(dataset_read_sample(at, sample.number, wanted, memory, cells, error));
        if (chosen->tags)
            TRY(match_tags(filter, cells[FIELD_TAGS], &matches, error));
        if (matches && walk->visit)
            TRY(walk->visit(&sample, walk->context, error));
    }
    return walk->warnings ? warn_of_unused_tags(filter, at->samples, walk->warnings, error)
                          : NAVPACK_OK;
}

navpack_status selection_walk(dataset *samples, const selection *chosen, const sample_walk *walk,
                              navpack_error *error)
{
    tag_filter filter = {0};
    arena memory = {0};
    dataset_cursor *at = dataset_new_cursor(samples);
    const navpack_status status =
        at ? visit_all(at, chosen, walk, &filter, &memory, error) : FAIL_MEMORY(error);
    dataset_free_cursor(at);
    arena_free(&memory);
    vocabulary_free(&filter.wanted);
    vocabulary_free(&filter.others);
    return status;
}

navpack_status selection_spot_check(dataset *samples, uint64_t run_length, const sample_walk *walk,
                                    navpack_error *error)
{
    const uint64_t count = SPOT_CHECK_RUNS * run_length;
    if (samples->length <= count)
        return selection_walk(samples, &(selection){0}, walk, error);

    uint64_t *numbers = malloc(count * sizeof *numbers);
    if (!numbers)
        return FAIL_MEMORY(error);
    /* A run is a block of consecutive samples. The first starts at the first sample, and the last
     * ends at the last one. */
    const uint64_t last_start = samples->length - run_length;
    for (uint64_t i = 0; i < count; i++)
        numbers[i] = i / run_length * last_start / (SPOT_CHECK_RUNS - 1) + i % run_length;
    const navpack_status status =
        selection_walk(samples, &(selection){.numbers = numbers, .count = count}, walk, error);
    free(numbers);
    return status;
}
