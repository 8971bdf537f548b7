#include "source/r2r/objects.h"

#include <stdlib.h>

#include "source/routes/files.h"

typedef struct object_reader {
    const nav_graph *net;
    const char *folder;
    object_table *table;
} object_reader;

/* A file is {VIEWPOINT: {OBJECT: {"visible_pos": [...]}}}. */
static navpack_status note_objects(const value *file, int64_t node, buffer *out,
                                   navpack_error *error)
{
    TRY(value_expect(file, VALUE_DICT, error));
    for (size_t i = 1; i < file->count; i += 2) {
        const value *objects = file->items[i];
        TRY(value_expect(objects, VALUE_DICT, error));
        for (size_t j = 0; j < objects->count; j += 2) {
            const value *views;
            sighting seen = {.node = node};
            TRY_AT(value_integer(objects->items[j], &seen.object, error), error, "an object's id");
            TRY(value_require(objects->items[j + 1], "visible_pos", &views, error));
            TRY_AT(value_expect(views, VALUE_LIST, error), error, "\"visible_pos\"");
            if (views->count > 0)
                buffer_append(out, &seen, sizeof seen);
        }
    }
    return buffer_status(out, error);
}

static navpack_status read_files(const object_reader *all, size_t scan, arena *memory,
                                 navpack_error *error)
{
    const nav_graph *net = all->net;
    for (int64_t node = net->scan_starts[scan]; node < net->scan_starts[scan + 1]; node++) {
        file_path path;
        const value *file;
        arena_reset(memory);
        const char *name = arena_format(memory, "%s_%s.json", net->scans[scan], net->ids[node]);
        if (!name)
            return FAIL_MEMORY(error);
        if (strchr(name, '/') || !route_files_find_plain(all->folder, name, &path))
            continue;
        TRY(json_read_file(path.text, memory, &file, error));
        TRY_AT(note_objects(file, node, &all->table->scans[scan], error), error, "%s", path.text);
    }
    return NAVPACK_OK;
}

static navpack_status read_scan(void *all, size_t scan, navpack_error *error)
{
    arena memory = {0};
    const navpack_status status = read_files(all, scan, &memory, error);
    arena_free(&memory);
    return status;
}

navpack_status objects_read(source *corpus, object_table *out, navpack_error *error)
{
    const nav_graph *net = &((const route_corpus *)corpus->state)->net;
    object_reader all = {net, route_files_find_folder(corpus, "BBox"), out};
    if (!all.folder)
        return NAVPACK_OK;
    if (!(out->scans = calloc(net->scan_count + 1, sizeof *out->scans)))
        return FAIL_MEMORY(error);
    out->count = net->scan_count;
    TRY(route_in_parallel(corpus, out->count, read_scan, &all, error));
    size_t bytes = 0;
    for (size_t scan = 0; scan < out->count; scan++) {
        source_depend_on(corpus, buffer_span(&out->scans[scan]));
        bytes += out->scans[scan].size;
    }
    if (bytes == 0)
        return FAIL_DATA(error,
                         "%s: found no SCAN_VIEWPOINT.json that shows an object; fetch its files, "
                         "or move the folder away",
                         all.folder);
    return NAVPACK_OK;
}

void objects_free(object_table *objects)
{
    for (size_t scan = 0; scan < objects->count; scan++)
        buffer_free(&objects->scans[scan]);
    free(objects->scans);
}

span objects_seen_from(const object_table *objects, int64_t scan, int64_t object, arena *memory)
{
    const sighting *seen = BUFFER_ITEMS(&objects->scans[scan], sighting);
    const size_t count = BUFFER_COUNT(&objects->scans[scan], sighting);
    int64_t *nodes = arena_alloc(memory, count + 1, sizeof *nodes);
    size_t found = 0;
    for (size_t i = 0; nodes && i < count; i++) {
        if (seen[i].object == object)
            nodes[found++] = seen[i].node;
    }
    return (span){nodes, found * sizeof *nodes};
}
