/* The kind of corpus for VLN-CE and RxR-CE, whose routes are points in continuous space. */
#include <math.h>

#include "pack/split_name.h"
#include "source/finder.h"
#include "source/record_text.h"
#include "source/registry.h"
#include "source/routes/connectivity.h"
#include "source/routes/files.h"
#include "source/routes/route.h"
#include "source/token_ids.h"

/* How far from an episode's start its dense path may begin, in metres. */
#define START_SLACK 0.5

/* A split's _gt file: the dense paths that nDTW is measured against. */
typedef struct dense_paths {
    const char *path; /* NULL if there is none */
    /* The file's name is not exactly that of the episodes' file plus "_gt", so it may belong to
     * other episodes, and is checked before it is used. */
    bool is_guess;
    navpack_error reject_reason; /* why a guessed file is not used, if its code is not NAVPACK_OK */
    hash_map episode_numbers;    /* for each episode's id, its index in `ends` + 1 */
    buffer ends;                 /* of size_t: the byte offset at which each episode's points end */
    buffer points;               /* three doubles for each point */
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

static const route_format format = {matches, "episodes", NULL};

static navpack_status keep_locations(dense_paths *dense, const char *id, const value *truth,
                                     navpack_error *error)
{
    const value *list;
    TRY(value_require(truth, "locations", &list, error));
    if (!value_is(list, VALUE_LIST) || list->count == 0)
        return FAIL_DATA(error, "\"locations\": expected a list of points");
    for (size_t i = 0; i < list->count; i++) {
        double position[3];
        TRY_AT(route_read_point(list->items[i], position, error), error, "\"locations\": point %zu",
               i + 1);
        buffer_append(&dense->points, position, sizeof position);
    }
    buffer_append(&dense->ends, &dense->points.size, sizeof(size_t));
    uint32_t *episode_number = hash_map_put(&dense->episode_numbers, id, strlen(id));
    if (!episode_number || dense->points.failed || dense->ends.failed)
        return FAIL_MEMORY(error);
    *episode_number = (uint32_t)BUFFER_COUNT(&dense->ends, size_t);
    return NAVPACK_OK;
}

/* Reads a _gt file one episode at a time, since RxR-CE's would take gigabytes as one tree. Returns
 * NAVPACK_END on success. */
static navpack_status read_members(dense_paths *dense, json_stream *in, arena *memory,
                                   navpack_error *error)
{
    TRY(json_stream_open(in, dense->path, error));
    if (!json_stream_enter_object(in))
        return FAIL_DATA(error, "%s: expected an object with a member for each episode",
                         dense->path);
    for (;; arena_reset(memory)) {
        const value *truth;
        const char *id;
        TRY(json_stream_read_key(in, memory, &id, error));
        TRY(json_stream_read_value(in, memory, &truth, error));
        TRY_AT(keep_locations(dense, id, truth, error), error, "%s: episode %.80s", dense->path,
               id);
    }
}

/* Returns an episode's dense path, which is empty if the file lacks the episode. */
static span dense_path_of(const dense_paths *dense, const char *id)
{
    const uint32_t episode_number = hash_map_get(&dense->episode_numbers, id, strlen(id));
    const size_t *ends = BUFFER_ITEMS(&dense->ends, size_t);
    const size_t first = episode_number > 1 ? ends[episode_number - 2] : 0;
    return (span){buffer_text(&dense->points) + first,
                  episode_number ? ends[episode_number - 1] - first : 0};
}

static double distance_between(const double a[3], const double b[3])
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

/* Checks that an episode has a dense path that begins at its start. If not, sets `reject_reason`
 * and stops. */
static bool check_guess(const value *entry, arena *memory, void *context)
{
    dense_paths *dense = context;
    const char *id;
    double start[3];
    if (record_name(value_peek(entry, "episode_id"), memory, &id, NULL) != NAVPACK_OK ||
        route_read_point(value_peek(entry, "start_position"), start, NULL) != NAVPACK_OK)
        return true;
    const span path = dense_path_of(dense, id);
    if (path.size > 0 && distance_between(path.data, start) <= START_SLACK)
        return true;
    error_format(&dense->reject_reason, NAVPACK_ERROR_DATA, "%s %s the episode %.80s", dense->path,
                 path.size ? "has another start for" : "lacks", id);
    return false;
}

static void free_dense(dense_paths *dense)
{
    hash_map_free(&dense->episode_numbers);
    buffer_free(&dense->ends);
    buffer_free(&dense->points);
    dense->path = NULL;
}

/* Reads the dense paths for one file of episodes. A fault in a guessed _gt file only rejects that
 * file. */
static navpack_status read_dense(void *context, size_t file, int thread, navpack_error *error)
{
    (void)thread;
    const source *corpus = context;
    dense_paths *dense = &((const vlnce_corpus *)corpus->state)->dense[file];
    json_stream in = {0};
    arena memory = {0};
    const navpack_status status =
        dense->path ? read_members(dense, &in, &memory, error) : NAVPACK_END;
    json_stream_close(&in);
    arena_free(&memory);
    if (!dense->is_guess || status == NAVPACK_ERROR_MEMORY)
        return status == NAVPACK_END ? NAVPACK_OK : status;
    if (status == NAVPACK_END)
        TRY(source_each_entry(&corpus->files[file], check_guess, dense, error));
    else
        dense->reject_reason = *error;
    if (dense->reject_reason.code != NAVPACK_OK)
        free_dense(dense);
    return NAVPACK_OK;
}

static navpack_status find_dense(route *current, const dense_paths *dense, const char *id)
{
    current->item.cells[FIELD_DENSE_PATH] = dense_path_of(dense, id);
    if (dense->path && current->item.cells[FIELD_DENSE_PATH].size == 0)
        return FAIL_DATA(current->error, "%s lacks this episode; take both files from one download",
                         file_base_name(dense->path));
    return NAVPACK_OK;
}

/* Takes the scan's name from "scene_id", which looks like "mp3d/SCAN/SCAN.glb". */
static navpack_status read_scan(route *current)
{
    const char *scene;
    TRY(route_read_name(current, "scene_id", &scene));
    const char *name = file_base_name(scene);
    current->tag = current->scan = arena_copy(current->memory, name, strcspn(name, "."));
    if (!current->scan)
        return FAIL_MEMORY(current->error);
    return *current->scan ? NAVPACK_OK : FAIL_DATA(current->error, "\"scene_id\" names no scene");
}

/* Reads "reference_path". If it does not begin at "start_position", that point is inserted before
 * it. */
static navpack_status read_path(route *current)
{
    const value *start, *list;
    double first[3], next[3] = {NAN};
    TRY(value_require(current->entry, "start_position", &start, current->error));
    TRY_AT(route_read_point(start, first, current->error), current->error, "\"start_position\"");
    TRY(record_optional(current->entry, "reference_path", &list, current->error));
    if (list)
        TRY_AT(value_expect(list, VALUE_LIST, current->error), current->error,
               "\"reference_path\"");
    const size_t given = list ? list->count : 0;
    if (given > 0)
        TRY_AT(route_read_point(list->items[0], next, current->error), current->error,
               "\"reference_path\"");
    const size_t inserted = !(distance_between(first, next) < 1e-3);
    TRY(route_reserve(current, inserted + given));
    memcpy(current->world[0], first, sizeof first);
    for (size_t i = 0; i < given; i++)
        TRY_AT(route_read_point(list->items[i], current->world[inserted + i], current->error),
               current->error, "\"reference_path\": point %zu", i + 1);
    for (size_t i = 0; i < current->count; i++)
        current->floor[i] = (point){current->world[i][0], current->world[i][2]};
    current->start_only = given == 0;
    return NAVPACK_OK;
}

/* Reads "start_rotation", a quaternion [x, y, z, w]. It rotates the agent, which initially faces
 * -z, about the y axis. */
static navpack_status read_heading(route *current)
{
    const value *list;
    double y, w;
    current->heading = NAN;
    TRY(record_optional(current->entry, "start_rotation", &list, current->error));
    if (!list)
        return NAVPACK_OK;
    if (!value_is(list, VALUE_LIST) || list->count != 4)
        return FAIL_DATA(current->error,
                         "\"start_rotation\": expected a quaternion of four numbers");
    TRY_AT(value_finite(list->items[1], &y, current->error), current->error, "\"start_rotation\"");
    TRY_AT(value_finite(list->items[3], &w, current->error), current->error, "\"start_rotation\"");
    current->heading = -M_PI_2 - 2 * atan2(y, w);
    return NAVPACK_OK;
}

static navpack_status load_route(route *current, const source_input *input)
{
    static const char *const used_keys[] = {"start_position", "start_rotation", "reference_path",
                                            NULL};
    const vlnce_corpus *state = current->corpus->state;
    const value *instruction, *text;
    const char *id;
    TRY(route_read_name(current, "episode_id", &id));
    current->to->label = id;
    current->used_keys = used_keys;
    TRY(value_require(current->entry, "instruction", &instruction, current->error));
    TRY_AT(token_ids_find_text(current->corpus, instruction, "instruction_text", &text,
                               current->error),
           current->error, "\"instruction\"");
    current->with_ids = instruction;
    current->language = value_peek(instruction, "language");
    TRY(read_scan(current));
    TRY(read_path(current));
    TRY(read_heading(current));
    TRY(find_dense(current, &state->dense[input->file - current->corpus->files], id));
    TRY(route_prepare_sample(current));
    return route_add(current, id, text, (scoring){RULE_VLNCE, true});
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

typedef struct dense_search {
    const source_file *episodes;
    file_path best;
    /* the length of the prefix that `best`'s name shares with the episodes' file name */
    size_t prefix_length;
} dense_search;

/* RxR-CE has separate files for the paths of guides and of followers. */
static bool is_followers(const char *name)
{
    return strstr(name, "follower") != NULL;
}

/* Among the _gt files that may belong to the same split, chooses the one whose name shares the
 * longest prefix with the name of the episodes' file. */
static navpack_status consider_dense(const char *path, void *context, navpack_error *error)
{
    dense_search *search = context;
    const char *name = file_base_name(path),
               *episodes_name = file_base_name(search->episodes->path);
    if (!route_files_is_dense(name) || is_followers(name) != is_followers(episodes_name))
        return NAVPACK_OK;
    const char *wanted = split_name_find(span_of(episodes_name)).split;
    const char *split = split_name_find(span_of(name)).split;
    size_t prefix_length = 0;
    while (name[prefix_length] && name[prefix_length] == episodes_name[prefix_length])
        prefix_length++;
    const bool fits = split ? strcmp(split, wanted ? wanted : search->episodes->split) == 0
                            : (prefix_length > 0 && !wanted) || strncmp(name, "gt.", 3) == 0;
    if (!fits || (*search->best.text && prefix_length <= search->prefix_length))
        return NAVPACK_OK;
    search->prefix_length = prefix_length;
    return file_path_format(&search->best, error, "%s", path);
}

static navpack_status locate_dense(source *corpus, const source_file *file, dense_paths *out,
                                   navpack_error *error)
{
    dense_search search = {.episodes = file};
    file_path name, folder;
    TRY(file_path_format(&name, error, "%.*s_gt.json", (int)finder_json_stem(file->path).size,
                         file->path));
    const bool is_exact = finder_find_plain_or_gzipped("", name.text, &search.best);
    if (!is_exact) {
        *search.best.text = '\0';
        TRY(finder_parent_folder(file->path, &folder, error));
        /* A failure is ignored, since the user may be allowed to read a lone file but not to list
         * its folder. */
        if (finder_list(folder.text, consider_dense, &search, NULL) != NAVPACK_OK ||
            !*search.best.text)
            return NAVPACK_OK;
    }
    out->is_guess = !is_exact;
    finder_check_gzipped_copy(corpus, search.best.text);
    out->path = arena_string(&corpus->memory, search.best.text);
    return out->path ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* The plain download has no _gt files, and the preprocessed one has them for every split but test.
 * So a missing file gets a warning only if another split has one, or if a guessed file was
 * rejected. */
static void warn_of_missing_dense(source *corpus)
{
    const dense_paths *dense = ((const vlnce_corpus *)corpus->state)->dense;
    bool any_has_dense = false;
    for (size_t i = 0; i < corpus->file_count; i++)
        any_has_dense |= dense[i].path != NULL;
    for (size_t i = 0; i < corpus->file_count; i++) {
        const source_file *file = &corpus->files[i];
        const char *standard = split_name_find(span_of(file->split)).split;
        const bool was_rejected = dense[i].reject_reason.code != NAVPACK_OK;
        const bool expected = any_has_dense && standard && strcmp(standard, file->split) == 0 &&
                              strncmp(standard, "test", strlen("test")) != 0;
        if (!dense[i].path && (was_rejected || expected))
            source_warn(corpus,
                        "%s: nDTW cannot be scored for \"%s\", since %s; put its own _gt file "
                        "beside it",
                        file->path, file->split,
                        was_rejected ? dense[i].reject_reason.message
                                     : "it has no _gt file, as others do");
    }
}

static navpack_status open_corpus(source *corpus, const char *path, navpack_error *error)
{
    vlnce_corpus *state = corpus->state;
    TRY(route_files_add(&format, corpus, path, error));
    if (!(state->dense = ARENA_NEW(&corpus->memory, dense_paths, corpus->file_count)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < corpus->file_count; i++)
        TRY(locate_dense(corpus, &corpus->files[i], &state->dense[i], error));
    TRY(route_in_parallel(corpus, corpus->file_count, read_dense, corpus, error));
    for (size_t i = 0; i < corpus->file_count; i++)
        source_depend_on(corpus, buffer_span(&state->dense[i].points));
    warn_of_missing_dense(corpus);
    TRY(connectivity_read(corpus, AXES_HABITAT, error));
    return route_read_bounds(corpus, error);
}

static void close_corpus(source *corpus)
{
    const vlnce_corpus *state = corpus->state;
    for (size_t i = 0; state->dense && i < corpus->file_count; i++)
        free_dense(&state->dense[i]);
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
