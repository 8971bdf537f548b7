#include "source/routes/route.h"

#include <math.h>

#include "raster/frame.h"
#include "source/record_text.h"

/* Without a map, the canvas is this many metres square, around the start. */
#define BARE_CANVAS 64.0

navpack_status route_name(const value *item, const char **out, navpack_error *error)
{
    if (value_is(item, VALUE_NUMBER))
        *out = item->text;
    else
        TRY(value_text(item, out, error));
    return **out ? NAVPACK_OK : FAIL_DATA(error, "it is empty");
}

navpack_status route_read_name(const route *way, const char *key, const char **out)
{
    const value *member;
    TRY(value_require(way->entry, key, &member, way->error));
    TRY_AT(record_name(member, way->memory, out, way->error), way->error, "\"%s\"", key);
    return **out ? NAVPACK_OK : FAIL_DATA(way->error, "\"%s\" is empty", key);
}

navpack_status route_read_heading(const route *way, const value *object, const char *key,
                                  double *out)
{
    const value *member;
    *out = NAN;
    TRY(record_optional(object, key, &member, way->error));
    if (member)
        TRY_AT(value_finite(member, out, way->error), way->error, "\"%s\"", key);
    return NAVPACK_OK;
}

navpack_status route_reserve(route *way, size_t count)
{
    if (count == 0 || count > LIMIT_PATH_POINTS)
        return FAIL_DATA(way->error, "a path has 1 to %zu points, found %zu", LIMIT_PATH_POINTS,
                         count);
    way->count = count;
    way->world = arena_alloc(way->memory, count, sizeof *way->world);
    way->floor = ARENA_NEW(way->memory, point, count);
    return way->world && way->floor ? NAVPACK_OK : FAIL_MEMORY(way->error);
}

navpack_status route_read_point(const value *item, double out[3], navpack_error *error)
{
    if (!value_is(item, VALUE_LIST) || item->count != 3)
        return FAIL_DATA(error, "expected a point of three numbers");
    for (size_t axis = 0; axis < 3; axis++) {
        TRY(value_finite(item->items[axis], &out[axis], error));
        if (fabs(out[axis]) > GRAPH_FARTHEST)
            return FAIL_DATA(error, "the coordinate %g is too large", out[axis]);
    }
    return NAVPACK_OK;
}

static navpack_status find_scan(const route *way, int64_t *scan)
{
    const route_corpus *self = way->corpus->state;
    *scan = graph_find_scan(&self->net, way->scan);
    if (*scan < 0 || self->net.scan_starts[*scan] == self->net.scan_starts[*scan + 1])
        return FAIL_DATA(
            way->error,
            "there is no graph of the scan \"%.80s\"; add %.80s_connectivity.json to the "
            "graphs, or give --graphs another folder",
            way->scan, way->scan);
    return NAVPACK_OK;
}

static navpack_status read_nodes(route *way, const value *list, int64_t *nodes)
{
    const nav_graph *net = &((const route_corpus *)way->corpus->state)->net;
    int64_t scan;
    TRY(find_scan(way, &scan));
    for (size_t i = 0; i < list->count; i++) {
        const char *id;
        TRY_AT(route_name(list->items[i], &id, way->error), way->error, "node %zu", i + 1);
        const int64_t node = nodes[i] = graph_find_node(net, scan, id);
        if (node < 0)
            return FAIL_DATA(
                way->error,
                "the node \"%.80s\" is not in the graph of \"%.80s\", or is not included; "
                "check that the graphs (--graphs) are this corpus's",
                id, way->scan);
        if (i > 0 && node != nodes[i - 1] && graph_link_length(net, nodes[i - 1], node) < 0)
            return FAIL_DATA(
                way->error,
                "the path jumps from \"%.80s\" to \"%.80s\", which no link joins; list every "
                "node on the way, and check that the graphs (--graphs) are this corpus's, and "
                "complete",
                net->ids[nodes[i - 1]], id);
        memcpy(way->world[i], net->positions[node], sizeof *way->world);
        way->floor[i] = (point){net->points[node][0], net->points[node][1]};
    }
    return NAVPACK_OK;
}

navpack_status route_read_nodes(route *way, const value *object, const char *key)
{
    const value *list;
    TRY(value_require(object, key, &list, way->error));
    TRY_AT(value_expect(list, VALUE_LIST, way->error), way->error, "\"%s\"", key);
    TRY_AT(route_reserve(way, list->count), way->error, "\"%s\"", key);
    int64_t *nodes = ARENA_NEW(way->memory, int64_t, list->count);
    way->item.cells[FIELD_NODES] = (span){nodes, list->count * sizeof *nodes};
    return nodes ? read_nodes(way, list, nodes) : FAIL_MEMORY(way->error);
}

typedef struct scan_drawer {
    map_maker base;
    const route_corpus *corpus;
    int64_t scan;
} scan_drawer;

static navpack_status draw_scan(const map_maker *maker, buffer *memory, image *out,
                                navpack_error *error)
{
    const scan_drawer *self = (const scan_drawer *)maker;
    const navpack_status status =
        drawing_make(&self->corpus->net, self->scan, &self->corpus->style, memory, out, error);
    if (status == NAVPACK_ERROR_DATA) {
        error_prefix(error, "the graph of \"%.80s\" is too large to draw", maker->name);
        error_append(error, "; give --maps a map of it");
    }
    return status;
}

static navpack_status store_drawing(route *way, frame *ground)
{
    scan_drawer drawer = {{way->scan, draw_scan}, way->corpus->state, 0};
    TRY(find_scan(way, &drawer.scan));
    ground->bounds = drawing_bounds(&drawer.corpus->net, drawer.scan, &drawer.corpus->style);
    way->item.map_name = way->scan;
    return way->to->store_made(way->to, &drawer.base, &way->map, way->error);
}

static navpack_status store_given(route *way, const char *folder, frame *ground)
{
    static const char *const endings[] = {"png", "jpg", "jpeg", "PNG", "JPG"};
    const value *all = ((const route_corpus *)way->corpus->state)->bounds;
    /* Streets are one scan, which has no name of its own. */
    const char *name = way->project && all->count == 2 ? all->items[0]->text : way->scan;
    const value *bounds = value_find(all, name);
    file_path path;
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(endings) && !found && !strchr(name, '/'); i++) {
        way->item.map_name = arena_format(way->memory, "%s.%s", name, endings[i]);
        TRY(way->item.map_name ? file_path_join(&path, folder, way->item.map_name, way->error)
                               : FAIL_MEMORY(way->error));
        found = sink_finds(way->to, path.text);
    }
    if (!found) {
        const char *detail =
            arena_format(way->memory, "%.200s.png or .jpg, in the folder of --maps", name);
        way->skipped = true;
        return detail ? way->to->skip(way->to, SKIP_MISSING_MAP, detail, way->error)
                      : FAIL_MEMORY(way->error);
    }
    if (!bounds)
        return FAIL_DATA(
            way->error,
            "the bounds.json of --maps lacks \"%.80s\"; add its [left, top, right, bottom]", name);
    TRY_AT(map_bounds_read(bounds, &ground->bounds, way->error), way->error,
           "the bounds.json of --maps: \"%.80s\"", name);
    if (way->project)
        way->project(way->corpus, &ground->bounds);
    return way->to->store_map(way->to, path.text, &way->map, way->error);
}

static navpack_status keep_meta(route *way)
{
    value rest = {.kind = VALUE_DICT,
                  .items = ARENA_NEW(way->memory, value *, way->entry->count + 1)};
    if (!rest.items)
        return FAIL_MEMORY(way->error);
    for (size_t i = 0; i < way->entry->count; i += 2) {
        const value member = {.kind = VALUE_DICT, .count = 2, .items = way->entry->items + i};
        bool used = false;
        for (const char *const *key = way->used_keys; *key && !used; key++)
            used = value_peek(&member, *key) != NULL;
        if (!used) {
            rest.items[rest.count++] = member.items[0];
            rest.items[rest.count++] = member.items[1];
        }
    }
    buffer text = {0};
    const navpack_status status = record_meta(&rest, &text, way->error);
    const char *kept = arena_string(way->memory, buffer_text(&text));
    way->item.cells[FIELD_META] = (span){kept, text.size};
    buffer_free(&text);
    return kept ? status : FAIL_MEMORY(way->error);
}

static navpack_status keep_tags(route *way)
{
    const char *language = "";
    if (value_is(way->language, VALUE_TEXT) &&
        record_name(way->language, way->memory, &language, NULL) == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(way->error);
    const size_t first = strlen(way->tag) + 1, second = *language ? strlen(language) + 1 : 0;
    char *tags = arena_alloc(way->memory, first + second, 1);
    if (!tags)
        return FAIL_MEMORY(way->error);
    memcpy(tags, way->tag, first);
    memcpy(tags + first, language, second);
    way->item.cells[FIELD_TAGS] = (span){tags, first + second};
    return NAVPACK_OK;
}

navpack_status route_place(route *way)
{
    const route_corpus *self = way->corpus->state;
    const source_options *options = &way->corpus->options;
    const char *maps = ((const route_options *)way->corpus->own_options)->maps;
    const point start = way->floor[0];
    const double half = BARE_CANVAS / 2, up = self->style.runs_upward ? half : -half;
    frame ground = {
        .has_bounds = true,
        .bounds = {start.row - half, start.column + up, start.row + half, start.column - up}};
    sample *item = &way->item;
    if (maps || self->graph_folder) {
        TRY(maps ? store_given(way, maps, &ground) : store_drawing(way, &ground));
        if (way->skipped)
            return NAVPACK_OK;
        frame_set_map(&ground, (int)way->map.tiles.width, (int)way->map.tiles.height);
        item->map = &way->map;
    }
    const placement placed = frame_to_canvas(&ground, (map_fit)options->fit,
                                             (int)options->image_size, way->floor, way->count, NAN);
    way->canvas_heading = wrap_angle(affine_turn(&placed.to_pixels, way->heading));
    item->path = (span){way->floor, way->count * sizeof *way->floor};
    item->start_only = way->start_only;
    item->to_pixels = placed.to_pixels;
    item->corner = placed.corner;
    item->cells[FIELD_HEADING] =
        (span){isnan(way->heading) ? NULL : &way->canvas_heading, sizeof(float)};
    item->cells[FIELD_WORLD] = (span){way->world, way->count * sizeof *way->world};
    TRY(keep_tags(way));
    return keep_meta(way);
}

navpack_status route_add(route *way, const char *id, const value *instruction, scoring how)
{
    sample item = way->item;
    if (!(item.id = id))
        return FAIL_MEMORY(way->error);
    TRY_AT(value_text(instruction, &item.instruction, way->error), way->error, "the instruction");
    item.cells[FIELD_SCORING] = (span){&how, sizeof how};
    return way->skipped ? NAVPACK_OK : way->to->add(way->to, &item, way->error);
}

navpack_status route_load(const source *corpus, const source_input *input, arena *memory, sink *to,
                          navpack_status (*load)(route *, const source_input *),
                          navpack_error *error)
{
    route way = {.corpus = corpus, .memory = memory, .to = to, .error = error};
    const char *unnamed = to->label;
    TRY(source_parse(input, memory, &way.entry, error));
    const navpack_status status = load(&way, input);
    if (status != NAVPACK_OK && to->label != unnamed)
        error_prefix(error, "the id %.80s", to->label);
    TRY_AT(status, error, "%s", input->location);
    return NAVPACK_OK;
}
