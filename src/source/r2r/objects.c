#include "source/r2r/objects.h"

#include <inttypes.h>
#include <stdlib.h>

#include "source/finder.h"
#include "source/record_text.h"
#include "source/routes/files.h"

typedef struct object_reader {
    const nav_graph *graph;
    object_table *table;
} object_reader;

/* Appends the sightings of one viewpoint. `objects` is {OBJECT: {"visible_pos": [...]}}, where an
 * empty list means that the object is not visible. */
static navpack_status add_sightings(const value *objects, int64_t node, buffer *out,
                                    navpack_error *error)
{
    TRY(value_expect(objects, VALUE_DICT, error));
    for (size_t i = 0; i < objects->count; i += 2) {
        const value *views;
        sighting seen = {.node = node};
        TRY_AT(value_integer(objects->items[i], &seen.object, error), error, "an object's id");
        TRY(value_require(objects->items[i + 1], "visible_pos", &views, error));
        TRY_AT(value_expect(views, VALUE_LIST, error), error, "\"visible_pos\"");
        if (views->count > 0)
            buffer_append(out, &seen, sizeof seen);
    }
    return buffer_status(out, error);
}

/* Reads one scan's files in BBox/. Each is named SCAN_VIEWPOINT.json, and holds {VIEWPOINT:
 * OBJECTS}. */
static navpack_status read_files(const object_reader *reader, size_t scan, arena *memory,
                                 navpack_error *error)
{
    const nav_graph *graph = reader->graph;
    for (int64_t node = graph->scan_starts[scan]; node < graph->scan_starts[scan + 1]; node++) {
        file_path path;
        const value *file;
        arena_reset(memory);
        const char *name = arena_format(memory, "%s_%s.json", graph->scans[scan], graph->ids[node]);
        if (!name)
            return FAIL_MEMORY(error);
        if (strchr(name, '/') || !finder_find_plain_or_gzipped(reader->table->path, name, &path))
            continue;
        TRY(json_read_file(path.text, memory, &file, error));
        TRY_AT(value_expect(file, VALUE_DICT, error), error, "%s", path.text);
        for (size_t i = 1; i < file->count; i += 2)
            TRY_AT(add_sightings(file->items[i], node, &reader->table->scans[scan], error), error,
                   "%s", path.text);
        reader->table->listed[node] = true;
    }
    return NAVPACK_OK;
}

static navpack_status read_scan(void *reader, size_t scan, int thread, navpack_error *error)
{
    (void)thread;
    arena memory = {0};
    const navpack_status status = read_files(reader, scan, &memory, error);
    arena_free(&memory);
    return status;
}

/* Returns the node that "SCAN_VIEWPOINT" names, or -1. Either part may contain underscores, so each
 * underscore is tried as the separator. */
static int64_t find_node(const nav_graph *graph, char *name)
{
    int64_t node = -1;
    for (char *cut = strchr(name, '_'); cut && node < 0; cut = strchr(cut + 1, '_')) {
        *cut = '\0';
        const int64_t scan = graph_find_scan(graph, name);
        node = scan < 0 ? -1 : graph_find_node(graph, scan, cut + 1);
        *cut = '_';
    }
    return node;
}

/* Reads BBoxes.json, which holds {SCAN_VIEWPOINT: OBJECTS}. Returns NAVPACK_END on success. */
static navpack_status read_members(const object_reader *reader, json_stream *in, arena *memory,
                                   navpack_error *error)
{
    object_table *table = reader->table;
    TRY(json_stream_open(in, table->path, error));
    if (!json_stream_enter_object(in))
        return FAIL_DATA(error, "%s: expected an object with a member for each SCAN_VIEWPOINT",
                         table->path);
    for (;; arena_reset(memory)) {
        const char *key;
        const value *objects;
        TRY(json_stream_read_key(in, memory, &key, error));
        TRY(json_stream_read_value(in, memory, &objects, error));
        char *name = arena_string(memory, key);
        if (!name)
            return FAIL_MEMORY(error);
        const int64_t node = find_node(reader->graph, name);
        if (node < 0)
            continue;
        TRY_AT(
            add_sightings(objects, node, &table->scans[graph_scan_of(reader->graph, node)], error),
            error, "%s: \"%.80s\"", table->path, key);
        table->listed[node] = true;
    }
}

static int by_node(const void *a, const void *b)
{
    const sighting *first = a, *second = b;
    if (first->node != second->node)
        return first->node < second->node ? -1 : 1;
    return (first->object > second->object) - (first->object < second->object);
}

static navpack_status read_one_file(const object_reader *reader, navpack_error *error)
{
    json_stream in;
    arena memory = {0};
    const navpack_status status = read_members(reader, &in, &memory, error);
    json_stream_close(&in);
    arena_free(&memory);
    /* Sort by node, which is the order that BBox/ gives, so that both forms give the same pack. */
    for (buffer *seen = reader->table->scans; seen < reader->table->scans + reader->table->count;
         seen++) {
        if (seen->size > 0)
            qsort(seen->data, BUFFER_COUNT(seen, sighting), sizeof(sighting), by_node);
    }
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

static navpack_status read_table(source *corpus, const char *path, bool is_folder,
                                 object_table *out, navpack_error *error)
{
    object_reader reader = {&((const route_corpus *)corpus->state)->graph, out};
    *out = (object_table){.path = path,
                          .is_folder = is_folder,
                          .scans = calloc(reader.graph->scan_count + 1, sizeof *out->scans),
                          .listed = calloc(reader.graph->node_count + 1, sizeof *out->listed)};
    if (!out->scans || !out->listed)
        return FAIL_MEMORY(error);
    out->count = reader.graph->scan_count;
    TRY(is_folder ? route_in_parallel(corpus, out->count, read_scan, &reader, error)
                  : read_one_file(&reader, error));
    size_t bytes = 0;
    for (size_t scan = 0; scan < out->count; scan++) {
        source_depend_on(corpus, buffer_span(&out->scans[scan]));
        bytes += out->scans[scan].size;
    }
    if (bytes > 0)
        return NAVPACK_OK;
    if (is_folder)
        return FAIL_DATA(error,
                         "%s: found no SCAN_VIEWPOINT.json that shows an object; fetch its files, "
                         "or move the folder away",
                         path);
    return FAIL_DATA(error, "%s: no key is a SCAN_VIEWPOINT of these graphs that shows an object",
                     path);
}

navpack_status objects_read(source *corpus, object_table *out, navpack_error *error)
{
    const char *folder = route_files_find_near(corpus, "BBox", FILE_FOLDER);
    if (folder)
        return read_table(corpus, folder, true, out, error);
    const char *file = route_files_find_near(corpus, ROUTE_BOXES_FILE, FILE_REGULAR);
    if (!file) {
        source_warn(corpus,
                    "%s: there is no BBox/ or " ROUTE_BOXES_FILE " beside it, so REVERIE's success "
                    "cannot be scored; put either there, and build again",
                    corpus->files->path);
        return NAVPACK_OK;
    }
    /* Earlier releases built without this file, so a fault in it must not stop the build. */
    navpack_error fault;
    finder_check_gzipped_copy(corpus, file);
    const navpack_status status = read_table(corpus, file, false, out, &fault);
    if (status == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);
    if (status != NAVPACK_OK) {
        objects_free(out);
        source_warn(corpus, "%s; REVERIE's success cannot be scored until you fetch the file again",
                    fault.message);
    }
    return NAVPACK_OK;
}

void objects_free(object_table *objects)
{
    for (size_t scan = 0; scan < objects->count; scan++)
        buffer_free(&objects->scans[scan]);
    free(objects->scans);
    free(objects->listed);
    *objects = (object_table){0};
}

typedef struct object_checker {
    const nav_graph *graph;
    const object_table *table;
    bool *needed;                     /* for each node, whether the table should list it */
    size_t unseen;                    /* the number of routes whose object no viewpoint sees */
    int64_t first_scan, first_object; /* of the first such route */
} object_checker;

/* Marks the viewpoints that the table should list for one route. The published BBox/ has a file for
 * every viewpoint, so a folder that has at least half of a scan's should have all of them. A
 * smaller selection is probably deliberate, and like BBoxes.json needs only the route's goal. */
static void mark_needed(object_checker *check, int64_t scan, int64_t goal)
{
    const int64_t first = check->graph->scan_starts[scan],
                  end = check->graph->scan_starts[scan + 1];
    int64_t listed = 0;
    for (int64_t node = first; node < end; node++)
        listed += check->table->listed[node];
    const bool needs_all = check->table->is_folder && 2 * listed >= end - first;
    for (int64_t node = first; node < end; node++)
        check->needed[node] |= needs_all || node == goal;
}

static bool check_route(const value *entry, arena *memory, void *context)
{
    object_checker *check = context;
    const value *path = value_peek(entry, "path");
    const char *name;
    int64_t object;
    if (!value_is(path, VALUE_LIST) || path->count == 0 ||
        value_integer(value_peek(entry, "objId"), &object, NULL) != NAVPACK_OK ||
        record_name(value_peek(entry, "scan"), memory, &name, NULL) != NAVPACK_OK)
        return true;
    const char *last = value_scalar_text(path->items[path->count - 1]);
    const int64_t scan = graph_find_scan(check->graph, name);
    const int64_t goal = scan >= 0 && last ? graph_find_node(check->graph, scan, last) : -1;
    if (goal < 0)
        return true;
    mark_needed(check, scan, goal);
    if (check->table->listed[goal] &&
        objects_seen_from(check->table, scan, object, memory).size == 0 && check->unseen++ == 0) {
        check->first_scan = scan;
        check->first_object = object;
    }
    return true;
}

navpack_status objects_check(source *corpus, const object_table *objects, const source_file *file,
                             navpack_error *error)
{
    const nav_graph *graph = &((const route_corpus *)corpus->state)->graph;
    arena_reset(&corpus->scratch);
    object_checker check = {graph, objects,
                            .needed = ARENA_NEW(&corpus->scratch, bool, graph->node_count + 1)};
    TRY(check.needed ? source_each_entry(file, check_route, &check, error) : FAIL_MEMORY(error));
    size_t missing = 0, first = 0;
    for (size_t node = 0; node < graph->node_count; node++) {
        if (check.needed[node] && !objects->listed[node] && missing++ == 0)
            first = node;
    }
    if (missing > 0)
        source_warn(corpus,
                    "%s lacks %zu of the viewpoints that \"%s\" needs, first %.80s_%.80s%s, so a "
                    "stop there is scored as a failure; fetch it again",
                    objects->path, missing, file->split,
                    graph->scans[graph_scan_of(graph, (int64_t)first)], graph->ids[first],
                    objects->is_folder ? ".json" : "");
    if (check.unseen > 0)
        source_warn(
            corpus,
            "%s: no viewpoint sees the object of %zu of the routes of \"%s\", first %" PRId64
            " in %.80s, so they cannot succeed; take it and the routes from one version "
            "of REVERIE",
            objects->path, check.unseen, file->split, check.first_object,
            graph->scans[check.first_scan]);
    return NAVPACK_OK;
}

span objects_seen_from(const object_table *objects, int64_t scan, int64_t object, arena *memory)
{
    const sighting *seen = BUFFER_ITEMS(&objects->scans[scan], sighting);
    const size_t count = BUFFER_COUNT(&objects->scans[scan], sighting);
    int64_t *nodes = arena_alloc(memory, count + 1, sizeof *nodes);
    size_t node_count = 0;
    for (size_t i = 0; nodes && i < count; i++) {
        if (seen[i].object == object)
            nodes[node_count++] = seen[i].node;
    }
    return (span){nodes, node_count * sizeof *nodes};
}
