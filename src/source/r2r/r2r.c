/* The kind of corpus for R2R and its relatives: REVERIE, R4R and RxR. */
#include <math.h>

#include "source/r2r/objects.h"
#include "source/registry.h"
#include "source/routes/connectivity.h"
#include "source/routes/files.h"
#include "source/routes/route.h"
#include "source/token_ids.h"

/* R2R's scorer uses only the first three instructions of a path, although a few paths have a
 * fourth. */
enum { SCORED_INSTRUCTIONS = 3 };

/* What is known about a file as a whole. */
typedef struct file_facts {
    bool has_whole_routes; /* it has whole routes; otherwise it is a test split with only the starts
                            */
    bool has_objects;      /* its routes have REVERIE's "objId" */
} file_facts;

typedef struct r2r_corpus {
    route_corpus base;
    object_table objects;
    file_facts *facts; /* for each file */
} r2r_corpus;

static bool has_route(const value *entry)
{
    const value *path = value_peek(entry, "path");
    return value_peek(entry, "scan") && value_is(path, VALUE_LIST) && path->count > 0 &&
           value_is(path->items[0], VALUE_TEXT);
}

static bool matches(const value *entry)
{
    return has_route(entry) &&
           (value_peek(entry, "instructions") || value_peek(entry, "instruction"));
}

static bool matches_without_text(const value *entry)
{
    return has_route(entry) && token_ids_count(entry) > 0;
}

static const route_format format = {matches, NULL, matches_without_text};

/* An entry of REVERIE's test split has no "objId". It is recognised by having "id" instead of
 * "path_id". */
static bool is_reverie(const value *entry)
{
    return value_peek(entry, "objId") || (value_peek(entry, "id") && !value_peek(entry, "path_id"));
}

/* Chooses REVERIE's scoring rule, and sets the goal nodes to those from which the route's object
 * can be seen. */
static navpack_status read_object(route *current, scoring *how)
{
    const r2r_corpus *state = current->corpus->state;
    const value *member = value_peek(current->entry, "objId");
    int64_t object = -1;
    if (member || !current->start_only)
        TRY_AT(value_integer(member, &object, current->error), current->error, "\"objId\"");
    how->rule = state->objects.scans ? RULE_REVERIE : RULE_REVERIE_WITHOUT_OBJECTS;
    if (!state->objects.scans)
        return NAVPACK_OK;
    const span goals =
        objects_seen_from(&state->objects, graph_find_scan(&state->base.graph, current->scan),
                          object, current->memory);
    current->item.cells[FIELD_GOAL_NODES] = goals;
    return goals.data ? NAVPACK_OK : FAIL_MEMORY(current->error);
}

/* Adds a sample for each of the "instructions". All of them are scored, except in R2R itself.
 * "first_path_id" marks an entry of R4R. */
static navpack_status add_each(route *current, const char *stem, scoring how)
{
    const value *texts;
    const bool all_are_scored = how.rule != RULE_R2R || value_peek(current->entry, "first_path_id");
    TRY(token_ids_find_text(current->corpus, current->entry, "instructions", &texts,
                            current->error));
    if (texts)
        TRY_AT(value_expect(texts, VALUE_LIST, current->error), current->error, "\"instructions\"");
    if (texts && texts->count == 0)
        return FAIL_DATA(current->error, "\"instructions\" is empty");
    current->instruction_count = texts ? texts->count : MAX(token_ids_count(current->entry), 1);
    for (size_t k = 0; k < current->instruction_count; k++) {
        how.counts = all_are_scored || k < SCORED_INSTRUCTIONS;
        current->instruction_index = k;
        TRY(route_add(current, arena_format(current->memory, "%s_%zu", stem, k),
                      texts ? texts->items[k] : NULL, how));
    }
    return NAVPACK_OK;
}

/* Returns the key of the id if the entry is of one instruction, and otherwise NULL. RxR has such
 * entries, and so do some files of generated instructions. */
static const char *single_id_key(const value *entry)
{
    const char *key = value_peek(entry, "instr_id") ? "instr_id" : "instruction_id";
    const bool is_single =
        value_peek(entry, "instruction") || (!value_peek(entry, "instructions") &&
                                             value_peek(entry, key) && token_ids_count(entry) == 1);
    return is_single ? key : NULL;
}

static navpack_status load_route(route *current, const source_input *input)
{
    static const char *const used_keys[] = {"path", "heading", "instruction", "instructions", NULL};
    const r2r_corpus *state = current->corpus->state;
    const file_facts *facts = &state->facts[input->file - current->corpus->files];
    const value *text;
    const bool reverie = is_reverie(current->entry);
    const char *id, *single_key = single_id_key(current->entry);
    scoring how = {RULE_R2R, true};
    double heading;
    TRY(route_read_name(current, single_key ? single_key : reverie ? "id" : "path_id", &id));
    current->to->label = id;
    TRY(route_read_name(current, "scan", &current->scan));
    TRY(route_read_nodes(current, current->entry, "path"));
    TRY(route_read_heading(current, current->entry, "heading", &heading));
    current->heading = M_PI_2 - heading;
    current->tag = current->scan;
    current->used_keys = used_keys;
    current->language = value_peek(current->entry, "language");
    current->start_only =
        current->count == 1 &&
        !(reverie ? value_peek(current->entry, "objId") != NULL : facts->has_whole_routes);
    current->item.cells[FIELD_GOAL_NODES] = span_of("");
    if (reverie)
        TRY(read_object(current, &how));
    TRY(route_prepare_sample(current));
    if (!single_key)
        return add_each(current, id, how);
    TRY(token_ids_find_text(current->corpus, current->entry, "instruction", &text, current->error));
    return route_add(current, id, text, how);
}

static navpack_status load(const source *corpus, const source_input *input, arena *memory, sink *to,
                           navpack_error *error)
{
    return route_load(corpus, input, memory, to, load_route, error);
}

static bool recognizes(const char *path)
{
    return route_files_recognize(&format, path);
}

/* Stops at the first entry that has more than a start. */
static bool note_facts(const value *entry, arena *memory, void *context)
{
    file_facts *facts = context;
    const value *path = value_peek(entry, "path");
    (void)memory;
    facts->has_objects = value_peek(entry, "objId") != NULL;
    facts->has_whole_routes = facts->has_objects || (value_is(path, VALUE_LIST) && path->count > 1);
    return !facts->has_whole_routes;
}

static navpack_status read_facts(source *corpus, navpack_error *error)
{
    r2r_corpus *state = corpus->state;
    bool has_objects = false;
    if (!(state->facts = ARENA_NEW(&corpus->memory, file_facts, corpus->file_count)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < corpus->file_count; i++) {
        TRY(source_each_entry(&corpus->files[i], note_facts, &state->facts[i], error));
        has_objects |= state->facts[i].has_objects;
    }
    /* BBox/ has many files, so it is read only if some route has an object. */
    if (has_objects)
        TRY(objects_read(corpus, &state->objects, error));
    for (size_t i = 0; i < corpus->file_count; i++) {
        if (state->facts[i].has_objects && state->objects.scans)
            TRY(objects_check(corpus, &state->objects, &corpus->files[i], error));
    }
    return NAVPACK_OK;
}

static navpack_status open_corpus(source *corpus, const char *path, navpack_error *error)
{
    r2r_corpus *state = corpus->state;
    TRY(route_files_add(&format, corpus, path, error));
    TRY(connectivity_read(corpus, AXES_MATTERPORT, error));
    if (!state->base.graph_folder)
        return FAIL(
            error, NAVPACK_ERROR_NOT_FOUND,
            "%s: its routes need Matterport3D's graphs, and there is no connectivity/ beside it; "
            "give --graphs the folder of SCAN_connectivity.json files",
            corpus->files->path);
    TRY(read_facts(corpus, error));
    return route_read_bounds(corpus, error);
}

static void close_corpus(source *corpus)
{
    objects_free(&((r2r_corpus *)corpus->state)->objects);
    route_close(corpus);
}

const source_kind r2r_kind = {
    .name = "r2r",
    .description = "R2R, REVERIE, R4R or RxR (R2R_train.json, connectivity/)",
    ROUTE_KIND,
    .recognizes = recognizes,
    .open = open_corpus,
    .close = close_corpus,
    .state_size = sizeof(r2r_corpus),
    .load = load,
};
