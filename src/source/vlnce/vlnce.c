#include "source/vlnce/vlnce.h"

#include <math.h>

#include "source/record_text.h"
#include "source/routes/connectivity.h"
#include "source/routes/files.h"
#include "source/routes/route.h"

/* A split's _gt file: the dense paths that nDTW is measured against. */
typedef struct dense_paths {
    const char *path; /* NULL if there is none */
    hash_map places;  /* an episode's in `ends`, plus 1 */
    buffer ends;      /* size_t: where its points end */
    buffer points;    /* of three doubles */
} dense_paths;

typedef struct vlnce_corpus {
    route_corpus base;
    dense_paths *dense; /* for each file */
} vlnce_corpus;

static bool matches(const value *entry)
{
    return value_peek(entry, "episode_id") && value_peek(entry, "start_position") &&
           value_peek(value_peek(entry, "instruction"), "instruction_text");
}

static const route_format format = {matches, "episodes"};

static navpack_status keep_locations(dense_paths *dense, const char *id, const value *truth,
                                     navpack_error *error)
{
    const value *list;
    TRY(value_require(truth, "locations", &list, error));
    if (!value_is(list, VALUE_LIST) || list->count == 0)
        return FAIL_DATA(error, "\"locations\": expected a list of points");
    for (size_t i = 0; i < list->count; i++) {
        double at[3];
        TRY_AT(route_read_point(list->items[i], at, error), error, "\"locations\": point %zu",
               i + 1);
        buffer_append(&dense->points, at, sizeof at);
    }
    buffer_append(&dense->ends, &dense->points.size, sizeof(size_t));
    uint32_t *place = hash_map_put(&dense->places, id, strlen(id));
    if (!place || dense->points.failed || dense->ends.failed)
        return FAIL_MEMORY(error);
    *place = (uint32_t)BUFFER_COUNT(&dense->ends, size_t);
    return NAVPACK_OK;
}

/* Member by member, since RxR-CE's would take gigabytes as one tree. */
static navpack_status read_members(dense_paths *dense, json_stream *in, arena *memory,
                                   navpack_error *error)
{
    TRY(json_stream_open(in, dense->path, error));
    if (!json_stream_enter_object(in))
        return FAIL_DATA(error, "%s: expected an object with a member for each episode",
                         dense->path);
    for (;; arena_reset(memory)) {
        const value *key, *truth;
        const char *id;
        TRY(json_stream_next_key(in, error));
        TRY_AT(json_parse(buffer_span(&in->entry), in->start, memory, &key, error), error, "%s",
               dense->path);
        TRY_AT(value_text(key, &id, error), error, "%s", dense->path);
        TRY(json_stream_whole_value(in, error));
        TRY_AT(json_parse(buffer_span(&in->entry), in->start, memory, &truth, error), error, "%s",
               dense->path);
        TRY_AT(keep_locations(dense, id, truth, error), error, "%s: episode %.80s", dense->path,
               id);
    }
}

static navpack_status read_dense(void *all, size_t file, navpack_error *error)
{
    dense_paths *dense = (dense_paths *)all + file;
    json_stream in = {0};
    arena memory = {0};
    const navpack_status status =
        dense->path ? read_members(dense, &in, &memory, error) : NAVPACK_END;
    json_stream_close(&in);
    arena_free(&memory);
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

static navpack_status find_dense(route *way, const dense_paths *dense, const char *id)
{
    const uint32_t place = hash_map_get(&dense->places, id, strlen(id));
    const size_t *ends = BUFFER_ITEMS(&dense->ends, size_t);
    if (dense->path && !place)
        return FAIL_DATA(way->error, "%s lacks this episode; take both files from one download",
                         file_base_name(dense->path));
    const size_t first = place > 1 ? ends[place - 2] : 0;
    way->item.cells[FIELD_DENSE_PATH] =
        (span){buffer_text(&dense->points) + first, place ? ends[place - 1] - first : 0};
    return NAVPACK_OK;
}

/* "mp3d/SCAN/SCAN.glb" */
static navpack_status read_scan(route *way)
{
    const char *scene;
    TRY(route_read_name(way, "scene_id", &scene));
    const char *name = file_base_name(scene);
    way->tag = way->scan = arena_copy(way->memory, name, strcspn(name, "."));
    if (!way->scan)
        return FAIL_MEMORY(way->error);
    return *way->scan ? NAVPACK_OK : FAIL_DATA(way->error, "\"scene_id\" names no scene");
}

/* A reference path that does not begin at the start gets that put before it. */
static navpack_status read_path(route *way)
{
    const value *start, *list;
    double first[3], next[3] = {NAN};
    TRY(value_require(way->entry, "start_position", &start, way->error));
    TRY_AT(route_read_point(start, first, way->error), way->error, "\"start_position\"");
    TRY(record_optional(way->entry, "reference_path", &list, way->error));
    if (list)
        TRY_AT(value_expect(list, VALUE_LIST, way->error), way->error, "\"reference_path\"");
    const size_t given = list ? list->count : 0;
    if (given > 0)
        TRY_AT(route_read_point(list->items[0], next, way->error), way->error,
               "\"reference_path\"");
    const size_t lead =
        !(hypot(hypot(first[0] - next[0], first[1] - next[1]), first[2] - next[2]) < 1e-3);
    TRY(route_reserve(way, lead + given));
    memcpy(way->world[0], first, sizeof first);
    for (size_t i = 0; i < given; i++)
        TRY_AT(route_read_point(list->items[i], way->world[lead + i], way->error), way->error,
               "\"reference_path\": point %zu", i + 1);
    for (size_t i = 0; i < way->count; i++)
        way->floor[i] = (point){way->world[i][0], way->world[i][2]};
    way->start_only = given == 0;
    return NAVPACK_OK;
}

/* A quaternion [x, y, z, w] that turns an agent which faces -z about the y axis. */
static navpack_status read_heading(route *way)
{
    const value *list;
    double y, w;
    way->heading = NAN;
    TRY(record_optional(way->entry, "start_rotation", &list, way->error));
    if (!list)
        return NAVPACK_OK;
    if (!value_is(list, VALUE_LIST) || list->count != 4)
        return FAIL_DATA(way->error, "\"start_rotation\": expected a quaternion of four numbers");
    TRY_AT(value_finite(list->items[1], &y, way->error), way->error, "\"start_rotation\"");
    TRY_AT(value_finite(list->items[3], &w, way->error), way->error, "\"start_rotation\"");
    way->heading = -M_PI_2 - 2 * atan2(y, w);
    return NAVPACK_OK;
}

static navpack_status load_route(route *way, const source_input *input)
{
    static const char *const used_keys[] = {"start_position", "start_rotation", "reference_path",
                                            NULL};
    const vlnce_corpus *self = way->corpus->state;
    const value *instruction, *text;
    const char *id;
    TRY(route_read_name(way, "episode_id", &id));
    way->to->label = id;
    way->used_keys = used_keys;
    TRY(value_require(way->entry, "instruction", &instruction, way->error));
    TRY_AT(value_require(instruction, "instruction_text", &text, way->error), way->error,
           "\"instruction\"");
    TRY(read_scan(way));
    TRY(read_path(way));
    TRY(read_heading(way));
    TRY(find_dense(way, &self->dense[input->file - way->corpus->files], id));
    TRY(route_place(way));
    return route_add(way, id, text, (scoring){RULE_VLNCE, true});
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

static navpack_status open_corpus(source *corpus, const char *path, navpack_error *error)
{
    vlnce_corpus *self = corpus->state;
    TRY(route_files_add(&format, corpus, path, error));
    if (!(self->dense = ARENA_NEW(&corpus->memory, dense_paths, corpus->file_count)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < corpus->file_count; i++) {
        file_path name, found;
        const char *own = corpus->files[i].path;
        TRY(file_path_format(&name, error, "%.*s_gt.json", (int)route_files_stem(own), own));
        if (route_files_find_plain("", name.text, &found) &&
            !(self->dense[i].path = arena_string(&corpus->memory, found.text)))
            return FAIL_MEMORY(error);
    }
    TRY(route_in_parallel(corpus, corpus->file_count, read_dense, self->dense, error));
    for (size_t i = 0; i < corpus->file_count; i++)
        source_depend_on(corpus, buffer_span(&self->dense[i].points));
    TRY(connectivity_read(corpus, AXES_HABITAT, error));
    return route_read_bounds(corpus, error);
}

static void close_corpus(source *corpus)
{
    const vlnce_corpus *self = corpus->state;
    for (size_t i = 0; self->dense && i < corpus->file_count; i++) {
        hash_map_free(&self->dense[i].places);
        buffer_free(&self->dense[i].ends);
        buffer_free(&self->dense[i].points);
    }
    route_close(corpus);
}

const source_kind vlnce_kind = {
    .name = "vlnce",
    .description = "VLN-CE or RxR-CE (train/train.json.gz)",
    ROUTE_KIND,
    .recognizes = recognizes,
    .open = open_corpus,
    .close = close_corpus,
    .state_size = sizeof(vlnce_corpus),
    .load = load,
};
