/* Samples are matched by id within each split. As long as the ids come in the same order, that
 * takes no memory. For the rest, a table of ids is made, in several passes if it would be large. */
#include "report/diff.h"

#include "dataset/pack_split.h"
#include "pack/graph_file.h"
#include "report/sample_diff.h"

enum { OLD, NEW, MAX_IDS_IN_PASS = 1 << 18, MAX_WORDS_SHOWN = 20 };

#define CACHE_BYTES (8 * MIB)

/* A table of ids maps each to its sample's index + 1, until the sample has found its match. */
#define MATCHED UINT32_MAX

typedef struct differ {
    sample_differ samples;
    const char *split;
    navpack_status (*print)(const buffer *line, navpack_error *error);
    diff_summary *summary;
    hash_map old_ids;
    bool is_reordered;
    buffer line, texts[2];
} differ;

static navpack_status print_line(differ *state, navpack_error *error)
{
    buffer_put_char(&state->line, '\n');
    TRY(buffer_status(&state->line, error));
    state->summary->lines++;
    TRY(state->print(&state->line, error));
    buffer_clear(&state->line);
    return NAVPACK_OK;
}

/* Text from a corpus is written as a JSON string, so that it cannot pass for anything else. */
static void put_quoted(differ *state, const char *text)
{
    json_text(&(json_writer){.out = &state->line}, NULL, text);
}

/* Returns an option's value as text. Records give the same pack from a file as from a program, so
 * both are the source "records". */
static const char *option_text(const manifest *pack, const char *key, buffer *scratch)
{
    const value *found = value_find(pack->options, key);
    if (!found)
        return "not set";
    const char *text = json_to_text(found, scratch);
    return strcmp(key, "source") == 0 && strcmp(text, "\"writer\"") == 0 ? "\"records\"" : text;
}

static navpack_status compare_options(differ *state, navpack_error *error)
{
    const manifest *old = state->samples.sides[OLD].pack, *new = state->samples.sides[NEW].pack;
    for (size_t side = OLD; side <= NEW; side++) {
        const value *options = state->samples.sides[side].pack->options;
        for (size_t i = 0; i < options->count; i += 2) {
            const char *key = options->items[i]->text;
            const char *before = option_text(old, key, &state->texts[OLD]),
                       *after = option_text(new, key, &state->texts[NEW]);
            if (strcmp(before, after) == 0 || (side == NEW && value_find(old->options, key)))
                continue;
            buffer_put(&state->line, "option ");
            put_quoted(state, key);
            buffer_format(&state->line, ": %s -> %s", before, after);
            TRY(print_line(state, error));
        }
    }
    return NAVPACK_OK;
}

/* Lists the words that `own` has and `other` lacks. */
static navpack_status list_words(differ *state, const char *verb, const navpack_pack *own,
                                 const navpack_pack *other, navpack_error *error)
{
    size_t count = 0;
    state->summary->renumbered_words = 0;
    for (size_t i = 0; i < vocabulary_size(&own->words); i++) {
        const char *word = vocabulary_at(&own->words, i)->word;
        const int64_t match = vocabulary_find(&other->words, span_of(word));
        state->summary->renumbered_words += match >= 0 && match != (int64_t)i;
        if (match >= 0 || ++count > MAX_WORDS_SHOWN)
            continue;
        if (count == 1)
            buffer_format(&state->line, "words %s:", verb);
        buffer_put_char(&state->line, ' ');
        put_quoted(state, word);
    }
    if (count > MAX_WORDS_SHOWN)
        buffer_format(&state->line, " and %zu more", count - MAX_WORDS_SHOWN);
    return count > 0 ? print_line(state, error) : NAVPACK_OK;
}

static navpack_status compare_graphs(differ *state, navpack_error *error)
{
    diff_side *old = &state->samples.sides[OLD], *new = &state->samples.sides[NEW];
    if (graph_file_is_shared(old->pack, new->pack))
        return NAVPACK_OK;
    if (old->pack->node_count > 0 && new->pack->node_count > 0) {
        TRY(graph_file_read(old->pack, &old->graph, error));
        TRY(graph_file_read(new->pack, &new->graph, error));
    }
    buffer_format(&state->line, "graph: %zu nodes -> another, of %zu nodes",
                  (size_t)old->pack->node_count, (size_t) new->pack->node_count);
    return print_line(state, error);
}

static uint64_t length_of(const diff_side *side)
{
    return side->samples ? side->samples->length : 0;
}

/* Makes sample `number` the side's current one, and reads only its id. */
static navpack_status read_id(diff_side *side, uint64_t number, navpack_error *error)
{
    const bool wanted[MAX_FIELDS] = {[FIELD_ID] = true};
    side->number = number;
    arena_reset(&side->memory);
    return dataset_read_sample(side->cursor, number, wanted, &side->memory, side->cells, error);
}

static const char *id_of(const diff_side *side)
{
    return side->cells[FIELD_ID].data;
}

static void start_line(differ *state, const char *verb, const diff_side *side)
{
    buffer_format(&state->line, "%s %s ", verb, state->split);
    put_quoted(state, id_of(side));
}

static navpack_status compare_current(differ *state, navpack_error *error)
{
    TRY(sample_diff(&state->samples, error));
    const string_list_view changed = buffer_span(&state->samples.changed);
    if (changed.size == 0)
        return NAVPACK_OK;
    state->summary->changed++;
    start_line(state, "changed", &state->samples.sides[NEW]);
    FOR_EACH_STRING (name, changed) {
        buffer_put(&state->line, name == changed.data ? ": " : ", ");
        if (strchr(name, '/'))
            put_quoted(state, name);
        else
            buffer_put(&state->line, name);
    }
    return print_line(state, error);
}

/* One of `count` passes over the samples from `first` on. Each id belongs to one pass. */
typedef struct id_pass {
    uint64_t first, number, count;
} id_pass;

/* Moves a side to the pass's next sample at or after `*at`. Returns NAVPACK_END if there is none.
 */
static navpack_status next_in_pass(diff_side *side, id_pass pass, uint64_t *at,
                                   navpack_error *error)
{
    while (*at < length_of(side)) {
        TRY(read_id(side, (*at)++, error));
        if (checksum_block(id_of(side), strlen(id_of(side))) % pass.count == pass.number)
            return NAVPACK_OK;
    }
    return NAVPACK_END;
}

/* This function and the next two return NAVPACK_END when they have finished. */
static navpack_status index_old(differ *state, id_pass pass, navpack_error *error)
{
    diff_side *old = &state->samples.sides[OLD];
    hash_map_free(&state->old_ids);
    for (uint64_t at = pass.first;;) {
        TRY(next_in_pass(old, pass, &at, error));
        uint32_t *slot = hash_map_put(&state->old_ids, id_of(old), strlen(id_of(old)));
        if (!slot)
            return FAIL_MEMORY(error);
        *slot = (uint32_t)old->number + 1;
    }
}

static navpack_status match_new(differ *state, id_pass pass, navpack_error *error)
{
    diff_side *old = &state->samples.sides[OLD], *new = &state->samples.sides[NEW];
    for (uint64_t at = pass.first, last_match = 0;;) {
        TRY(next_in_pass(new, pass, &at, error));
        uint32_t *slot = hash_map_find(&state->old_ids, id_of(new), strlen(id_of(new)));
        if (!slot || *slot == MATCHED) {
            state->summary->added++;
            start_line(state, "added", new);
            TRY(print_line(state, error));
            continue;
        }
        state->is_reordered |= *slot < last_match;
        last_match = *slot;
        old->number = *slot - 1;
        *slot = MATCHED;
        TRY(compare_current(state, error));
    }
}

static navpack_status list_removed(differ *state, id_pass pass, navpack_error *error)
{
    diff_side *old = &state->samples.sides[OLD];
    for (uint64_t at = pass.first;;) {
        TRY(next_in_pass(old, pass, &at, error));
        if (hash_map_get(&state->old_ids, id_of(old), strlen(id_of(old))) == MATCHED)
            continue;
        state->summary->removed++;
        start_line(state, "removed", old);
        TRY(print_line(state, error));
    }
}

static navpack_status compare_out_of_step(differ *state, uint64_t first, navpack_error *error)
{
    static navpack_status (*const stages[])(differ *, id_pass,
                                            navpack_error *) = {index_old, match_new, list_removed};
    const uint64_t unmatched = state->summary->added + state->summary->removed;
    id_pass pass = {first, 0,
                    1 + (length_of(&state->samples.sides[OLD]) - first) / MAX_IDS_IN_PASS};
    state->is_reordered = false;
    for (; pass.number < pass.count; pass.number++) {
        for (size_t i = 0; i < COUNT_OF(stages); i++) {
            const navpack_status status = stages[i](state, pass, error);
            if (status != NAVPACK_END)
                return status;
        }
    }
    /* If the ids fell out of step though none was added or removed, their order has changed. */
    if (!state->is_reordered && state->summary->added + state->summary->removed > unmatched)
        return NAVPACK_OK;
    buffer_format(&state->line, "reordered %s", state->split);
    return print_line(state, error);
}

static navpack_status compare_samples(differ *state, navpack_error *error)
{
    diff_side *old = &state->samples.sides[OLD], *new = &state->samples.sides[NEW];
    for (uint64_t number = 0; number < MAX(length_of(old), length_of(new)); number++) {
        if (number >= MIN(length_of(old), length_of(new)))
            return compare_out_of_step(state, number, error);
        TRY(read_id(old, number, error));
        TRY(read_id(new, number, error));
        if (strcmp(id_of(old), id_of(new)) != 0)
            return compare_out_of_step(state, number, error);
        TRY(compare_current(state, error));
    }
    return NAVPACK_OK;
}

static bool has_split(const manifest *pack, const char *name)
{
    for (size_t i = 0; i < pack->split_count; i++) {
        if (strcmp(pack->splits[i].name, name) == 0)
            return true;
    }
    return false;
}

static void close_split(diff_side *side)
{
    dataset_free_cursor(side->cursor);
    dataset_close(side->samples);
    side->cursor = NULL;
    side->samples = NULL;
}

static navpack_status open_split(diff_side *side, const char *name, navpack_error *error)
{
    close_split(side);
    if (!has_split(side->pack, name))
        return NAVPACK_OK;
    TRY(pack_split_over(&side->samples, side->pack, name, error));
    side->samples->cache_bytes = CACHE_BYTES;
    return (side->cursor = dataset_new_cursor(side->samples)) ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status compare(differ *state, const navpack_pack *old, const navpack_pack *new,
                              navpack_error *error)
{
    TRY(compare_options(state, error));
    TRY(list_words(state, "removed", old, new, error));
    TRY(list_words(state, "added", new, old, error));
    TRY(compare_graphs(state, error));
    for (size_t side = OLD; side <= NEW; side++) {
        const manifest *pack = state->samples.sides[side].pack;
        for (size_t i = 0; i < pack->split_count; i++) {
            state->split = pack->splits[i].name;
            if (side == NEW && has_split(old->manifest, state->split))
                continue;
            TRY(open_split(&state->samples.sides[OLD], state->split, error));
            TRY(open_split(&state->samples.sides[NEW], state->split, error));
            TRY(compare_samples(state, error));
        }
    }
    return NAVPACK_OK;
}

navpack_status diff_packs(const navpack_pack *old_pack, const navpack_pack *new_pack,
                          navpack_status (*print)(const buffer *line, navpack_error *error),
                          diff_summary *out, navpack_error *error)
{
    *out = (diff_summary){0};
    differ state = {.print = print, .summary = out};
    diff_side *sides = state.samples.sides;
    sides[OLD].pack = sides[OLD].rasters.pack = old_pack->manifest;
    sides[NEW].pack = sides[NEW].rasters.pack = new_pack->manifest;
    const navpack_status status = compare(&state, old_pack, new_pack, error);
    for (size_t side = OLD; side <= NEW; side++) {
        close_split(&sides[side]);
        graph_free(&sides[side].graph);
        rasters_free(&sides[side].rasters);
        arena_free(&sides[side].memory);
        buffer_free(&sides[side].steps);
        buffer_free(&state.texts[side]);
    }
    hash_map_free(&state.samples.tile_verdicts);
    buffer_free(&state.samples.changed);
    hash_map_free(&state.old_ids);
    buffer_free(&state.line);
    return status;
}
