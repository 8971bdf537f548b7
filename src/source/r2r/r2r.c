/* R2R and its relatives: REVERIE, R4R and RxR. */
#include <math.h>

#include "source/r2r/objects.h"
#include "source/registry.h"
#include "source/routes/connectivity.h"
#include "source/routes/files.h"
#include "source/routes/route.h"

/* R2R's scorer takes no more of a path's instructions, though a few have a fourth. */
enum { SCORED_INSTRUCTIONS = 3 };

/* What a file's entries show as a whole. */
typedef struct file_facts {
    bool has_answers; /* else it is a test split, which gives only the starts */
    bool has_objects;
} file_facts;

typedef struct r2r_corpus {
    route_corpus base;
    object_table objects;
    file_facts *facts; /* for each file */
} r2r_corpus;

static bool matches(const value *entry)
{
    const value *path = value_peek(entry, "path");
    return value_peek(entry, "scan") && value_is(path, VALUE_LIST) && path->count > 0 &&
           value_is(path->items[0], VALUE_TEXT) &&
           (value_peek(entry, "instructions") || value_peek(entry, "instruction"));
}

static const route_format format = {matches, NULL};

/* Its test split has no object, and no path_id either. */
static bool is_reverie(const value *entry)
{
    return value_peek(entry, "objId") || (value_peek(entry, "id") && !value_peek(entry, "path_id"));
}

static navpack_status read_object(route *way, scoring *how)
{
    const r2r_corpus *self = way->corpus->state;
    const value *member = value_peek(way->entry, "objId");
    int64_t object = -1;
    if (member || !way->start_only)
        TRY_AT(value_integer(member, &object, way->error), way->error, "\"objId\"");
    how->rule = self->objects.scans ? RULE_REVERIE : RULE_REVERIE_WITHOUT_OBJECTS;
    if (!self->objects.scans)
        return NAVPACK_OK;
    const span goals = objects_seen_from(
        &self->objects, graph_find_scan(&self->base.net, way->scan), object, way->memory);
    way->item.cells[FIELD_GOAL_NODES] = goals;
    return goals.data ? NAVPACK_OK : FAIL_MEMORY(way->error);
}

static navpack_status add_each(route *way, const char *stem, scoring how)
{
    const value *texts;
    const bool all_count = how.rule != RULE_R2R || value_peek(way->entry, "first_path_id");
    TRY(value_require(way->entry, "instructions", &texts, way->error));
    TRY_AT(value_expect(texts, VALUE_LIST, way->error), way->error, "\"instructions\"");
    if (texts->count == 0)
        return FAIL_DATA(way->error, "\"instructions\" is empty");
    for (size_t k = 0; k < texts->count; k++) {
        how.counts = all_count || k < SCORED_INSTRUCTIONS;
        TRY(route_add(way, arena_format(way->memory, "%s_%zu", stem, k), texts->items[k], how));
    }
    return NAVPACK_OK;
}

static navpack_status load_route(route *way, const source_input *input)
{
    static const char *const used_keys[] = {"path", "heading", "instruction", "instructions", NULL};
    const r2r_corpus *self = way->corpus->state;
    const file_facts *facts = &self->facts[input->file - way->corpus->files];
    const value *text = value_peek(way->entry, "instruction");
    const bool reverie = is_reverie(way->entry);
    /* RxR has a line for each instruction, and so do some files of generated ones. */
    const char *id, *id_key = !text                                ? reverie ? "id" : "path_id"
                              : value_peek(way->entry, "instr_id") ? "instr_id"
                                                                   : "instruction_id";
    scoring how = {RULE_R2R, true};
    double heading;
    TRY(route_read_name(way, id_key, &id));
    way->to->label = id;
    TRY(route_read_name(way, "scan", &way->scan));
    TRY(route_read_nodes(way, way->entry, "path"));
    TRY(route_read_heading(way, way->entry, "heading", &heading));
    way->heading = M_PI_2 - heading;
    way->tag = way->scan;
    way->used_keys = used_keys;
    way->language = value_peek(way->entry, "language");
    way->start_only = way->count == 1 &&
                      !(reverie ? value_peek(way->entry, "objId") != NULL : facts->has_answers);
    way->item.cells[FIELD_GOAL_NODES] = span_of("");
    if (reverie)
        TRY(read_object(way, &how));
    TRY(route_place(way));
    return text ? route_add(way, id, text, how) : add_each(way, id, how);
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

/* Stops at the first entry that has an answer. */
static bool note_facts(const value *entry, arena *memory, void *context)
{
    file_facts *facts = context;
    const value *path = value_peek(entry, "path");
    (void)memory;
    facts->has_objects = value_peek(entry, "objId") != NULL;
    facts->has_answers = facts->has_objects || (value_is(path, VALUE_LIST) && path->count > 1);
    return !facts->has_answers;
}

static navpack_status read_facts(source *corpus, navpack_error *error)
{
    r2r_corpus *self = corpus->state;
    bool has_objects = false;
    if (!(self->facts = ARENA_NEW(&corpus->memory, file_facts, corpus->file_count)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < corpus->file_count; i++) {
        TRY(source_each_entry(&corpus->files[i], note_facts, &self->facts[i], error));
        has_objects |= self->facts[i].has_objects;
    }
    /* The objects' files are many, so they are read only where they are needed. */
    if (has_objects)
        TRY(objects_read(corpus, &self->objects, error));
    for (size_t i = 0; i < corpus->file_count; i++) {
        if (self->facts[i].has_objects && self->objects.scans)
            TRY(objects_check(corpus, &self->objects, &corpus->files[i], error));
    }
    return NAVPACK_OK;
}

static navpack_status open_corpus(source *corpus, const char *path, navpack_error *error)
{
    r2r_corpus *self = corpus->state;
    TRY(route_files_add(&format, corpus, path, error));
    TRY(connectivity_read(corpus, AXES_MATTERPORT, error));
    if (!self->base.graph_folder)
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
