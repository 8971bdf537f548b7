#include "source/routes/connectivity.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "source/finder.h"
#include "source/routes/files.h"
#include "source/routes/route.h"
#include "text/string_list.h"

enum { POSE_NUMBERS = 16 };

/* One scan's graph file. A viewpoint becomes a node only if its "included" is true. */
typedef struct scan_file {
    const char *path, *name;
    bool
        is_directed; /* a link that only one of its two viewpoints lists leads only from that one */
    graph_draft draft;   /* its links use indices of viewpoints, whether included or not */
    buffer node_indices; /* of int64_t: each viewpoint's node index, or -1 if it is excluded */
    int64_t included;    /* the number of nodes so far */
    size_t flags;        /* the length of every "unobstructed" list */
    hash_map ids;        /* to detect a repeated id */
} scan_file;

typedef struct scan_reader {
    scan_axes axes;
    buffer files; /* of scan_file */
    arena memory;
} scan_reader;

/* "pose" is a 4 x 4 matrix in row-major order, whose last column is the position. */
static navpack_status read_position(const value *entry, scan_axes axes, graph_draft *draft,
                                    navpack_error *error)
{
    const value *pose;
    double position[3];
    TRY(value_require(entry, "pose", &pose, error));
    if (!value_is(pose, VALUE_LIST) || pose->count != POSE_NUMBERS)
        return FAIL_DATA(error, "\"pose\": expected %d numbers", POSE_NUMBERS);
    for (size_t axis = 0; axis < 3; axis++)
        TRY_AT(value_finite(pose->items[4 * axis + 3], &position[axis], error), error, "\"pose\"");
    const double in_habitat[] = {position[0], position[2], -position[1]};
    buffer_append(&draft->positions, axes == AXES_HABITAT ? in_habitat : position, sizeof position);
    buffer_append(&draft->points,
                  (double[]){position[0], axes == AXES_HABITAT ? -position[1] : position[1]},
                  2 * sizeof *position);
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

/* Adds each link, in both directions unless the scan is directed. append_scan removes the
 * duplicates. */
static navpack_status read_links(const value *entry, int64_t viewpoint, scan_file *scan,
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
        if (linked && other != viewpoint)
            buffer_append(&scan->draft.links,
                          (graph_link[]){{viewpoint, other}, {other, viewpoint}},
                          (scan->is_directed ? 1 : 2) * sizeof(graph_link));
    }
    return NAVPACK_OK;
}

static navpack_status read_viewpoint(const value *entry, scan_axes axes, scan_file *scan,
                                     navpack_error *error)
{
    const value *member;
    const char *id;
    bool included;
    const int64_t viewpoint = (int64_t)BUFFER_COUNT(&scan->node_indices, int64_t);
    TRY(value_member(entry, "included", &member, error));
    TRY(read_flag(member, "included", &included, error));
    buffer_append(&scan->node_indices, &(int64_t){included ? scan->included++ : -1},
                  sizeof(int64_t));
    if (!included)
        return NAVPACK_OK;
    TRY(value_require(entry, "image_id", &member, error));
    TRY_AT(route_name(member, &id, error), error, "\"image_id\"");
    uint32_t *uses = hash_map_put(&scan->ids, id, strlen(id));
    if (!uses || (*uses)++ > 0)
        return uses ? FAIL_DATA(error, "the id \"%.80s\" is used twice", id) : FAIL_MEMORY(error);
    string_list_add(&scan->draft.ids, span_of(id));
    TRY(read_position(entry, axes, &scan->draft, error));
    return read_links(entry, viewpoint, scan, error);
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
    return scan->node_indices.failed || draft->ids.failed || draft->positions.failed ||
                   draft->points.failed || draft->links.failed
               ? FAIL_MEMORY(error)
               : NAVPACK_OK;
}

static navpack_status read_scan_file(scan_file *scan, scan_axes axes, navpack_error *error)
{
    json_stream in;
    arena memory = {0};
    const navpack_status status = read_viewpoints(&in, &memory, axes, scan, error);
    json_stream_close(&in);
    arena_free(&memory);
    return status;
}

static void free_scan_file(scan_file *scan)
{
    graph_draft_free(&scan->draft);
    buffer_free(&scan->node_indices);
    hash_map_free(&scan->ids);
}

static navpack_status read_scan(void *context, size_t index, int thread, navpack_error *error)
{
    (void)thread;
    const scan_reader *reader = context;
    return read_scan_file(&BUFFER_ITEMS(&reader->files, scan_file)[index], reader->axes, error);
}

static int by_ends(const void *a, const void *b)
{
    const graph_link *first = a, *second = b;
    const int64_t order =
        first->from != second->from ? first->from - second->from : first->to - second->to;
    return (order > 0) - (order < 0);
}

/* Appends one scan to the corpus's graph, without duplicate links and links to excluded
 * viewpoints. */
static void append_scan(graph_draft *merged, scan_file *scan)
{
    const int64_t first = graph_draft_begin_scan(merged, scan->name);
    const int64_t *node_indices = BUFFER_ITEMS(&scan->node_indices, int64_t);
    graph_link *links = BUFFER_ITEMS(&scan->draft.links, graph_link);
    const size_t count = BUFFER_COUNT(&scan->draft.links, graph_link);
    buffer_append(&merged->ids, scan->draft.ids.data, scan->draft.ids.size);
    buffer_append(&merged->positions, scan->draft.positions.data, scan->draft.positions.size);
    buffer_append(&merged->points, scan->draft.points.data, scan->draft.points.size);
    if (count > 0)
        qsort(links, count, sizeof *links, by_ends);
    for (size_t i = 0; i < count; i++) {
        const int64_t from = node_indices[links[i].from], to = node_indices[links[i].to];
        if (MIN(from, to) >= 0 && (i == 0 || by_ends(&links[i - 1], &links[i]) != 0))
            buffer_append(&merged->links, &(graph_link){first + from, first + to},
                          sizeof(graph_link));
    }
}

static navpack_status list_graph_file(const char *path, void *context, navpack_error *error)
{
    scan_reader *reader = context;
    span name = finder_json_stem(file_base_name(path));
    if (!finder_strip_suffix(&name, ROUTE_GRAPH_SUFFIX) || name.size == 0)
        return NAVPACK_OK;
    const scan_file scan = {.path = arena_string(&reader->memory, path),
                            .name = arena_copy(&reader->memory, name.data, name.size)};
    if (!scan.path || !scan.name)
        return FAIL_MEMORY(error);
    /* A scan's file may exist both plain and gzipped. Only the first is read. */
    const size_t count = BUFFER_COUNT(&reader->files, scan_file);
    if (count == 0 ||
        strcmp(BUFFER_ITEMS(&reader->files, scan_file)[count - 1].name, scan.name) != 0)
        buffer_append(&reader->files, &scan, sizeof scan);
    return buffer_status(&reader->files, error);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const scan_file *)a)->name, ((const scan_file *)b)->name);
}

static navpack_status read_folder(source *corpus, scan_reader *reader, graph_draft *merged,
                                  navpack_error *error)
{
    const char *named = route_graph_folder(corpus, "connectivity");
    const char *folder = named ? named : *corpus->root ? corpus->root : ".";
    TRY(finder_list(folder, list_graph_file, reader, error));
    const size_t count = BUFFER_COUNT(&reader->files, scan_file);
    if (count == 0)
        return named ? FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                            "%s: found no SCAN" ROUTE_GRAPH_SUFFIX
                            ".json; --graphs names the folder of those",
                            folder)
                     : NAVPACK_OK;
    qsort(reader->files.data, count, sizeof(scan_file), by_name);
    TRY(route_in_parallel(corpus, count, read_scan, reader, error));
    for (size_t i = 0; i < count; i++) {
        scan_file *scan = &BUFFER_ITEMS(&reader->files, scan_file)[i];
        finder_check_gzipped_copy(corpus, scan->path);
        append_scan(merged, scan);
    }
    return route_adopt_graph(corpus, folder, merged, error);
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
    scan_reader reader = {.axes = axes};
    graph_draft merged = {0};
    const navpack_status status = read_folder(corpus, &reader, &merged, error);
    for (size_t i = 0; i < BUFFER_COUNT(&reader.files, scan_file); i++)
        free_scan_file(&BUFFER_ITEMS(&reader.files, scan_file)[i]);
    graph_draft_free(&merged);
    buffer_free(&reader.files);
    arena_free(&reader.memory);
    return status;
}

static navpack_status make_lone_graph(scan_file *scan, graph_draft *draft, nav_graph *out,
                                      navpack_error *error)
{
    graph_tables tables;
    TRY(read_scan_file(scan, AXES_MATTERPORT, error));
    append_scan(draft, scan);
    TRY(graph_draft_finish(draft, &tables, error));
    TRY_AT(graph_make(out, &tables, error), error, "%s", scan->path);
    return NAVPACK_OK;
}

navpack_status connectivity_read_scan(const char *path, nav_graph *out, buffer *node_indices,
                                      navpack_error *error)
{
    scan_file scan = {.path = path, .name = path, .is_directed = true};
    graph_draft draft = {0};
    *out = (nav_graph){0};
    const navpack_status status = make_lone_graph(&scan, &draft, out, error);
    *node_indices = scan.node_indices;
    scan.node_indices = (buffer){0};
    graph_draft_free(&draft);
    free_scan_file(&scan);
    return status;
}
