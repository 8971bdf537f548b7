#include "build/base_join.h"

#include <inttypes.h>
#include <stdlib.h>

#include "build/base_entry.h"
#include "build/inherit.h"
#include "build/schema_check.h"
#include "dataset/pack_split.h"
#include "dataset/selection.h"
#include "pack/graph_file.h"
#include "route/graph_draft.h"

#define JOINED_NAME "joined"
#define FLUSH_BYTES MIB

/* A number with more digits could overflow, and is too large for a new id to meet. */
enum { MAX_ID_DIGITS = 17 };

typedef struct joiner {
    build_run *run;
    const manifest *base;
    const char *folder;
    const pack_split *split; /* of the base, while it is being read */
    base_entry_scratch scratch;

    /* Maps each split and id of the base to 1, or to 2 + the index of its replacement's position.
     */
    hash_map slots;
    buffer replacements; /* of spool_position */
    hash_map replacing;  /* the set of those positions' offsets */
    vocabulary next_ids; /* for each split, a count above all numbers that start an id */
    schema_check checker;
    int64_t *node_indices; /* of each new node in the joined graph; NULL if they keep theirs */
    nav_graph new_graph;

    spool_reader in;
    file_path path;
    int out;
    buffer entries, id;
    uint64_t base_inputs;
} joiner;

static digest key_of(const char *split, span id)
{
    return digest_of_parts((span[]){{split, strlen(split) + 1}, id}, 2);
}

static navpack_status reserve_number(joiner *state, const char *split, const char *id,
                                     navpack_error *error)
{
    const size_t digits = strspn(id, "0123456789");
    const bool is_number =
        digits > 0 && digits <= MAX_ID_DIGITS && (!id[digits] || id[digits] == '_');
    TRY(vocabulary_add(&state->next_ids, span_of(split), 0, error));
    uint64_t *next =
        &vocabulary_at(&state->next_ids, (size_t)vocabulary_find(&state->next_ids, span_of(split)))
             ->count;
    if (is_number)
        *next = MAX(*next, strtoull(id, NULL, 10) + 1);
    return NAVPACK_OK;
}

static navpack_status walk_base(joiner *state, sample_walk *walk, navpack_error *error)
{
    const manifest *base = state->base;
    walk->context = state;
    for (state->split = base->splits; state->split < base->splits + base->split_count;
         state->split++)
        TRY(pack_split_walk(base, state->split->name, &(selection){0}, walk, error));
    return NAVPACK_OK;
}

static navpack_status index_old(const selected_sample *old, void *context, navpack_error *error)
{
    joiner *state = context;
    const digest key = key_of(state->split->name, old->cells[FIELD_ID]);
    uint32_t *slot = hash_map_put(&state->slots, &key, sizeof key);
    if (!slot)
        return FAIL_MEMORY(error);
    *slot = 1;
    if (!state->checker.reference_name) {
        spool_entry first;
        TRY(base_entry_make(state->base, state->split, old->cells, &state->scratch, &first, error));
        schema_check_adopt(&state->checker, &first);
    }
    TRY(reserve_number(state, state->split->name, old->cells[FIELD_ID].data, error));
    return run_tick(state->run, 0, error);
}

/* An id that is only in another split replaces nothing, which is seldom what the user meant. */
static void warn_of_other_split(joiner *state, const spool_entry *entry, bool *has_warned)
{
    for (size_t i = 0; !*has_warned && i < state->base->split_count; i++) {
        const char *other = state->base->splits[i].name;
        const digest key = key_of(other, entry->cells[FIELD_ID]);
        if ((*has_warned = hash_map_get(&state->slots, &key, sizeof key) != 0))
            summary_warn(state->run->result,
                         "%s: the id \"%.80s\" is added to %s, though the base has it in %s; to "
                         "replace that sample, give the record \"split\": \"%s\"",
                         (const char *)entry->cells[CELL_LOCATION].data,
                         (const char *)entry->cells[FIELD_ID].data, entry->split, other, other);
    }
}

/* Finds the new samples that replace old ones. One that does not fit the base replaces nothing, so
 * that --skip-bad cannot lose the old one; the corpus scan then rejects it. Returns NAVPACK_END
 * after the last entry. */
static navpack_status find_replacements(joiner *state, navpack_error *error)
{
    for (bool has_warned = false;;) {
        spool_entry entry;
        TRY(spool_next(&state->in, NULL, &entry, error));
        if (entry.numbered)
            return FAIL_USAGE(error, "--base adds records or a published corpus, and not a DRIF "
                                     "workspace; build the whole workspace again with --like");
        if (entry.cells[CELL_REASON].data || entry.origin == ENTRY_WITHOUT_ID)
            continue;
        TRY(reserve_number(state, entry.split, entry.cells[FIELD_ID].data, error));
        const digest key = key_of(entry.split, entry.cells[FIELD_ID]);
        uint32_t *slot = hash_map_find(&state->slots, &key, sizeof key);
        if (!slot)
            warn_of_other_split(state, &entry, &has_warned);
        if (!slot || *slot != 1 || schema_check_sample(&state->checker, &entry, NULL) != NAVPACK_OK)
            continue;
        *slot = 2 + (uint32_t)BUFFER_COUNT(&state->replacements, spool_position);
        buffer_append(&state->replacements, &(spool_position){entry.input, entry.offset},
                      sizeof(spool_position));
        if (!hash_map_put(&state->replacing, &entry.offset, sizeof entry.offset))
            return FAIL_MEMORY(error);
        TRY(buffer_status(&state->replacements, error));
    }
}

static navpack_status flush(joiner *state, navpack_error *error)
{
    TRY(buffer_status(&state->entries, error));
    TRY(file_append(state->out, state->path.text, buffer_span(&state->entries), error));
    buffer_clear(&state->entries);
    return run_tick(state->run, 0, error);
}

static navpack_status put(joiner *state, const spool_entry *entry, navpack_error *error)
{
    if (state->node_indices && entry->origin != ENTRY_OF_BASE)
        field_renumber_nodes(entry->cells, state->node_indices);
    spool_put(&state->entries, entry);
    return state->entries.size >= FLUSH_BYTES ? flush(state, error) : NAVPACK_OK;
}

static navpack_status copy_old(const selected_sample *old, void *context, navpack_error *error)
{
    joiner *state = context;
    spool_entry entry;
    const digest key = key_of(state->split->name, old->cells[FIELD_ID]);
    const uint32_t slot = hash_map_get(&state->slots, &key, sizeof key);
    if (slot < 2) {
        TRY(base_entry_make(state->base, state->split, old->cells, &state->scratch, &entry, error));
    } else {
        spool_seek(&state->in, BUFFER_ITEMS(&state->replacements, spool_position)[slot - 2]);
        TRY(spool_next(&state->in, NULL, &entry, error));
    }
    entry.input = state->base_inputs++;
    return put(state, &entry, error);
}

/* A record without an id was named after its position, such as "7" or "7_0". That number moves past
 * those that are taken. */
static navpack_status give_new_id(joiner *state, spool_entry *entry, navpack_error *error)
{
    const int64_t split = vocabulary_find(&state->next_ids, span_of(entry->split));
    char *ending;
    const uint64_t position = strtoull(entry->cells[FIELD_ID].data, &ending, 10);
    buffer_clear(&state->id);
    buffer_format(
        &state->id, "%" PRIu64 "%s",
        position + (split < 0 ? 0 : vocabulary_at(&state->next_ids, (size_t)split)->count), ending);
    entry->cells[FIELD_ID] = buffer_span(&state->id);
    return buffer_status(&state->id, error);
}

/* Returns NAVPACK_END after the last entry. */
static navpack_status copy_new(joiner *state, navpack_error *error)
{
    for (spool_seek(&state->in, (spool_position){0});;) {
        spool_entry entry;
        TRY(spool_next(&state->in, NULL, &entry, error));
        if (hash_map_find(&state->replacing, &entry.offset, sizeof entry.offset))
            continue;
        if (entry.origin == ENTRY_WITHOUT_ID)
            TRY(give_new_id(state, &entry, error));
        entry.input += state->base_inputs;
        TRY(put(state, &entry, error));
    }
}

/* Adds the new corpus's scans to the base's graph, and makes that the folder's graph. */
static navpack_status join_graphs(joiner *state, navpack_error *error)
{
    file_path path;
    nav_graph *joined = &state->run->like_graph;
    TRY(file_path_join(&path, state->folder, SPOOLED_GRAPH_NAME, error));
    if (file_kind_of(path.text) == FILE_ABSENT || joined->scan_count == 0)
        return NAVPACK_OK;
    TRY(file_read(path.text, &state->entries, error));
    TRY(graph_file_parse(buffer_span(&state->entries), &state->new_graph, error));
    buffer_clear(&state->entries);
    TRY_AT(graph_extend(joined, &state->new_graph, error), error, "%s cannot be added to %s",
           state->run->options.data_dir, state->base->folder);
    state->node_indices = graph_indices_in(joined, &state->new_graph, &state->new_graph.memory);
    return state->node_indices ? file_remove(path.text, error) : FAIL_MEMORY(error);
}

static navpack_status join(joiner *state, navpack_error *error)
{
    const source_kind *old_kind = inherit_kind_of_pack(state->base), *new_kind = state->run->kind;
    if (new_kind->options && new_kind != old_kind)
        return FAIL_USAGE(error,
                          "%s: it is not a pack of %s, so --base cannot add this corpus to it",
                          state->base->folder, new_kind->name);
    sample_walk walk = {.visit = index_old};
    memset(walk.wanted, true, sizeof walk.wanted);
    TRY(join_graphs(state, error));
    TRY(walk_base(state, &walk, error));
    TRY(spool_open(&state->in, &state->folder, 1, error));
    navpack_status status = find_replacements(state, error);
    if (status != NAVPACK_END)
        return status;

    file_path spool;
    TRY(file_path_join(&state->path, state->folder, JOINED_NAME, error));
    TRY(file_path_join(&spool, state->folder, SPOOL_NAME, error));
    TRY(file_create(state->path.text, &state->out, error));
    walk.visit = copy_old;
    TRY(walk_base(state, &walk, error));
    if ((status = copy_new(state, error)) != NAVPACK_END)
        return status;
    TRY(flush(state, error));
    TRY(file_finish(&state->out, state->path.text, error));
    return file_rename(state->path.text, spool.text, error);
}

navpack_status base_join(build_run *run, const char *folder, navpack_error *error)
{
    joiner *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY(error);
    state->run = run;
    state->base = run->like;
    state->folder = folder;
    state->checker.widens = true;
    state->out = -1;
    const navpack_status status = join(state, error);
    file_close(&state->out);
    spool_close(&state->in);
    base_entry_scratch_free(&state->scratch);
    hash_map_free(&state->slots);
    hash_map_free(&state->replacing);
    hash_map_free(&state->checker.ids);
    vocabulary_free(&state->next_ids);
    graph_free(&state->new_graph);
    buffer_free(&state->replacements);
    buffer_free(&state->entries);
    buffer_free(&state->id);
    free(state);
    return status;
}
