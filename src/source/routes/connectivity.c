#include "source/routes/connectivity.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "source/finder.h"
#include "source/routes/files.h"
#include "source/routes/route.h"
#include "text/string_list.h"

enum { POSE_NUMBERS = 16 };

typedef struct scan_file {
    const char *path, *name;
    graph_draft draft; /* its links number the viewpoints of the file, included or not */
    buffer places;     /* int64: each viewpoint's among those included, or -1 */
    int64_t included;
    size_t flags; /* how many each "unobstructed" has */
    hash_map ids;
} scan_file;

typedef struct scan_reader {
    scan_axes axes;
    buffer files; /* of scan_file */
    arena memory;
} scan_reader;

static navpack_status read_position(const value *entry, scan_axes axes, graph_draft *draft,
                                    navpack_error *error)
{
    const value *pose;
    double at[3];
    TRY(value_require(entry, "pose", &pose, error));
    if (!value_is(pose, VALUE_LIST) || pose->count != POSE_NUMBERS)
        return FAIL_DATA(error, "\"pose\": expected %d numbers", POSE_NUMBERS);
    for (size_t axis = 0; axis < 3; axis++)
        TRY_AT(value_finite(pose->items[4 * axis + 3], &at[axis], error), error, "\"pose\"");
    const double turned[] = {at[0], at[2], -at[1]};
    buffer_append(&draft->positions, axes == AXES_HABITAT ? turned : at, sizeof at);
    buffer_append(&draft->points, (double[]){at[0], axes == AXES_HABITAT ? -at[1] : at[1]},
                  2 * sizeof *at);
    return NAVPACK_OK;
}

static navpack_status read_flag(const value *item, const char *key, bool *out, navpack_error *error)
{
    if (!item || !item->whole || item->integer < 0 || item->integer > 1)
        return FAIL_DATA(error, "\"%s\": expected true or false, found %s", key,
                         value_describe(item));
    *out = item->integer;
    return NAVPACK_OK;
}

static navpack_status read_links(const value *entry, int64_t own, scan_file *scan,
                                 navpack_error *error)
{
    const value *flags;
    TRY(value_require(entry, "unobstructed", &flags, error));
    TRY_AT(value_expect(flags, VALUE_LIST, error), error, "\"unobstructed\"");
    if (scan->included > 1 && flags->count != scan->flags)
        return FAIL_DATA(error, "\"unobstructed\" has %zu items, and an earlier one %zu",
                         flags->count, scan->flags);
    scan->flags = flags->count;
    for (int64_t other = 0; other < (int64_t)flags->count; other++) {
        bool linked;
        TRY(read_flag(flags->items[other], "unobstructed", &linked, error));
        if (linked && other != own)
            buffer_append(&scan->draft.links, (graph_link[]){{own, other}, {other, own}},
                          2 * sizeof(graph_link));
    }
    return NAVPACK_OK;
}

static navpack_status read_viewpoint(const value *entry, scan_axes axes, scan_file *scan,
                                     navpack_error *error)
{
    const value *member;
    const char *id;
    bool included;
    const int64_t own = (int64_t)BUFFER_COUNT(&scan->places, int64_t);
    TRY(value_member(entry, "included", &member, error));
    TRY(read_flag(member, "included", &included, error));
    buffer_append(&scan->places, &(int64_t){included ? scan->included++ : -1}, sizeof(int64_t));
    if (!included)
        return NAVPACK_OK;
    TRY(value_require(entry, "image_id", &member, error));
    TRY_AT(route_name(member, &id, error), error, "\"image_id\"");
    uint32_t *uses = hash_map_put(&scan->ids, id, strlen(id));
    if (!uses || (*uses)++ > 0)
        return uses ? FAIL_DATA(error, "the id \"%.80s\" is used twice", id) : FAIL_MEMORY(error);
    string_list_add(&scan->draft.ids, span_of(id));
    TRY(read_position(entry, axes, &scan->draft, error));
    return read_links(entry, own, scan, error);
}

static navpack_status read_viewpoints(json_stream *in, arena *memory, scan_axes axes,
                                      scan_file *scan, navpack_error *error)
{
    navpack_status status;
    TRY(json_stream_open(in, scan->path, error));
    while ((status = json_stream_next(in, error)) == NAVPACK_OK) {
        const value *entry;
        arena_reset(memory);
        TRY(json_stream_parse(in, memory, &entry, error));
        TRY_AT(read_viewpoint(entry, axes, scan, error), error, "%s: viewpoint %" PRIu64,
               scan->path, in->count);
    }
    if (status != NAVPACK_END)
        return status;
    if (in->count == 0)
        return FAIL_DATA(error, "%s: it has no viewpoints; fetch the file again", scan->path);
    if (scan->included > 0 && scan->flags != in->count)
        return FAIL_DATA(error,
                         "%s: there are %" PRIu64
                         " viewpoints, but \"unobstructed\" has %zu items; "
                         "fetch the file again",
                         scan->path, in->count, scan->flags);
    const graph_draft *draft = &scan->draft;
    return scan->places.failed || draft->ids.failed || draft->positions.failed ||
                   draft->points.failed || draft->links.failed
               ? FAIL_MEMORY(error)
               : NAVPACK_OK;
}

static navpack_status read_scan(void *context, size_t number, int thread, navpack_error *error)
{
    (void)thread;
    const scan_reader *all = context;
    json_stream in;
    arena memory = {0};
    const navpack_status status = read_viewpoints(
        &in, &memory, all->axes, &BUFFER_ITEMS(&all->files, scan_file)[number], error);
    json_stream_close(&in);
    arena_free(&memory);
    return status;
}

static int by_ends(const void *a, const void *b)
{
    const graph_link *first = a, *second = b;
    const int64_t order =
        first->from != second->from ? first->from - second->from : first->to - second->to;
    return (order > 0) - (order < 0);
}

static void join(graph_draft *whole, scan_file *scan)
{
    const int64_t first = (int64_t)(whole->points.size / (2 * sizeof(double)));
    const int64_t *places = BUFFER_ITEMS(&scan->places, int64_t);
    graph_link *links = BUFFER_ITEMS(&scan->draft.links, graph_link);
    const size_t count = BUFFER_COUNT(&scan->draft.links, graph_link);
    string_list_add(&whole->scans, span_of(scan->name));
    buffer_append(&whole->scan_starts, &first, sizeof first);
    buffer_append(&whole->ids, scan->draft.ids.data, scan->draft.ids.size);
    buffer_append(&whole->positions, scan->draft.positions.data, scan->draft.positions.size);
    buffer_append(&whole->points, scan->draft.points.data, scan->draft.points.size);
    if (count > 0)
        qsort(links, count, sizeof *links, by_ends);
    for (size_t i = 0; i < count; i++) {
        const int64_t from = places[links[i].from], to = places[links[i].to];
        if (MIN(from, to) >= 0 && (i == 0 || by_ends(&links[i - 1], &links[i]) != 0))
            buffer_append(&whole->links, &(graph_link){first + from, first + to},
                          sizeof(graph_link));
    }
}

static navpack_status note_file(const char *path, void *context, navpack_error *error)
{
    scan_reader *all = context;
    span name = finder_json_stem(file_base_name(path));
    if (!finder_strip_suffix(&name, ROUTE_GRAPH_SUFFIX) || name.size == 0)
        return NAVPACK_OK;
    const scan_file scan = {.path = arena_string(&all->memory, path),
                            .name = arena_copy(&all->memory, name.data, name.size)};
    if (!scan.path || !scan.name)
        return FAIL_MEMORY(error);
    /* A file may lie there both plain and gzipped. */
    const size_t count = BUFFER_COUNT(&all->files, scan_file);
    if (count == 0 || strcmp(BUFFER_ITEMS(&all->files, scan_file)[count - 1].name, scan.name) != 0)
        buffer_append(&all->files, &scan, sizeof scan);
    return buffer_status(&all->files, error);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const scan_file *)a)->name, ((const scan_file *)b)->name);
}

static navpack_status read_folder(source *corpus, scan_reader *all, graph_draft *whole,
                                  navpack_error *error)
{
    const char *named = route_graph_folder(corpus, "connectivity");
    const char *folder = named ? named : *corpus->root ? corpus->root : ".";
    TRY(finder_list(folder, note_file, all, error));
    const size_t count = BUFFER_COUNT(&all->files, scan_file);
    if (count == 0)
        return named ? FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                            "%s: found no SCAN" ROUTE_GRAPH_SUFFIX
                            ".json; --graphs names the folder of those",
                            folder)
                     : NAVPACK_OK;
    qsort(all->files.data, count, sizeof(scan_file), by_name);
    TRY(route_in_parallel(corpus, count, read_scan, all, error));
    for (size_t i = 0; i < count; i++) {
        scan_file *scan = &BUFFER_ITEMS(&all->files, scan_file)[i];
        finder_check_gzipped_copy(corpus, scan->path);
        join(whole, scan);
    }
    return route_adopt_graph(corpus, folder, whole, error);
}

navpack_status connectivity_read(source *corpus, scan_axes axes, navpack_error *error)
{
    const bool habitat = axes == AXES_HABITAT;
    ((route_corpus *)corpus->state)->style = (drawing_style){.pixels_per_metre = 20,
                                                             .margin = 3,
                                                             .link_width = 0.1,
                                                             .node_width = 0.35,
                                                             .height_axis = habitat ? 1 : 2,
                                                             .runs_upward = !habitat};
    scan_reader all = {.axes = axes};
    graph_draft whole = {0};
    const navpack_status status = read_folder(corpus, &all, &whole, error);
    for (size_t i = 0; i < BUFFER_COUNT(&all.files, scan_file); i++) {
        scan_file *scan = &BUFFER_ITEMS(&all.files, scan_file)[i];
        graph_draft_free(&scan->draft);
        buffer_free(&scan->places);
        hash_map_free(&scan->ids);
    }
    graph_draft_free(&whole);
    buffer_free(&all.files);
    arena_free(&all.memory);
    return status;
}
