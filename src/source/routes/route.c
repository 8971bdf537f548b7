#include "source/routes/route.h"

#include <math.h>

#include "raster/frame.h"
#include "source/record_text.h"
#include "source/token_ids.h"

/* Without a map, the canvas is a square of this many metres, centred on the start. */
#define BARE_CANVAS_METRES 64.0

navpack_status route_name(const value *item, const char **out, navpack_error *error)
{
    if (value_is(item, VALUE_NUMBER))
        *out = item->text;
    else
        TRY(value_text(item, out, error));
    return **out ? NAVPACK_OK : FAIL_DATA(error, "it is empty");
}

navpack_status route_read_name(const route *current, const char *key, const char **out)
{
    const value *member;
    TRY(value_require(current->entry, key, &member, current->error));
    TRY_AT(record_name(member, current->memory, out, current->error), current->error, "\"%s\"",
           key);
    return **out ? NAVPACK_OK : FAIL_DATA(current->error, "\"%s\" is empty", key);
}

navpack_status route_read_heading(const route *current, const value *object, const char *key,
                                  double *out)
{
    const value *member;
    *out = NAN;
    TRY(record_optional(object, key, &member, current->error));
    if (member)
        TRY_AT(value_finite(member, out, current->error), current->error, "\"%s\"", key);
    return NAVPACK_OK;
}

navpack_status route_reserve(route *current, size_t count)
{
    if (count == 0 || count > LIMIT_PATH_POINTS)
        return FAIL_DATA(current->error, "a path has 1 to %zu points, found %zu", LIMIT_PATH_POINTS,
                         count);
    current->count = count;
    current->world = arena_alloc(current->memory, count, sizeof *current->world);
    current->floor = ARENA_NEW(current->memory, point, count);
    return current->world && current->floor ? NAVPACK_OK : FAIL_MEMORY(current->error);
}

navpack_status route_read_point(const value *item, double out[3], navpack_error *error)
{
    if (!value_is(item, VALUE_LIST) || item->count != 3)
        return FAIL_DATA(error, "expected a point of three numbers");
    for (size_t axis = 0; axis < 3; axis++) {
        TRY(value_finite(item->items[axis], &out[axis], error));
        if (fabs(out[axis]) > GRAPH_MAX_COORDINATE)
            return FAIL_DATA(error, "the coordinate %g is too large", out[axis]);
    }
    return NAVPACK_OK;
}

static navpack_status find_scan(const route *current, int64_t *scan)
{
    const route_corpus *state = current->corpus->state;
    *scan = graph_find_scan(&state->graph, current->scan);
    if (*scan < 0 || state->graph.scan_starts[*scan] == state->graph.scan_starts[*scan + 1])
        return FAIL_DATA(
            current->error,
            "there is no graph of the scan \"%.80s\"; add %.80s_connectivity.json to the "
            "graphs, or give --graphs another folder",
            current->scan, current->scan);
    return NAVPACK_OK;
}

static navpack_status read_nodes(route *current, const value *list, int64_t *nodes)
{
    const nav_graph *graph = &((const route_corpus *)current->corpus->state)->graph;
    int64_t scan;
    TRY(find_scan(current, &scan));
    for (size_t i = 0; i < list->count; i++) {
        const char *id;
        TRY_AT(route_name(list->items[i], &id, current->error), current->error, "node %zu", i + 1);
        const int64_t node = nodes[i] = graph_find_node(graph, scan, id);
        if (node < 0)
            return FAIL_DATA(
                current->error,
                "the node \"%.80s\" is not in the graph of \"%.80s\", or is not included; "
                "check that the graphs (--graphs) are this corpus's",
                id, current->scan);
        if (i > 0 && node != nodes[i - 1] && graph_link_length(graph, nodes[i - 1], node) < 0)
            return FAIL_DATA(
                current->error,
                "the path jumps from \"%.80s\" to \"%.80s\", which no link joins; list every "
                "node on the way, and check that the graphs (--graphs) are this corpus's, and "
                "complete",
                graph->ids[nodes[i - 1]], id);
        memcpy(current->world[i], graph->positions[node], sizeof *current->world);
        current->floor[i] = (point){graph->points[node][0], graph->points[node][1]};
    }
    return NAVPACK_OK;
}

navpack_status route_read_nodes(route *current, const value *object, const char *key)
{
    const value *list;
    TRY(value_require(object, key, &list, current->error));
    TRY_AT(value_expect(list, VALUE_LIST, current->error), current->error, "\"%s\"", key);
    TRY_AT(route_reserve(current, list->count), current->error, "\"%s\"", key);
    int64_t *nodes = ARENA_NEW(current->memory, int64_t, list->count);
    current->item.cells[FIELD_NODES] = (span){nodes, list->count * sizeof *nodes};
    return nodes ? read_nodes(current, list, nodes) : FAIL_MEMORY(current->error);
}

typedef struct scan_drawer {
    map_maker base;
    const route_corpus *corpus;
    int64_t scan;
} scan_drawer;

static navpack_status draw_scan(const map_maker *maker, buffer *memory, image *out,
                                navpack_error *error)
{
    const scan_drawer *drawer = (const scan_drawer *)maker;
    const navpack_status status = drawing_make(&drawer->corpus->graph, drawer->scan,
                                               &drawer->corpus->style, memory, out, error);
    if (status == NAVPACK_ERROR_DATA) {
        error_prefix(error, "the graph of \"%.80s\" is too large to draw", maker->name);
        error_append(error, "; give --maps a map of it");
    }
    return status;
}

static navpack_status store_drawing(route *current, frame *ground)
{
    scan_drawer drawer = {{current->scan, draw_scan}, current->corpus->state, 0};
    TRY(find_scan(current, &drawer.scan));
    ground->bounds = drawing_bounds(&drawer.corpus->graph, drawer.scan, &drawer.corpus->style);
    current->item.map_name = current->scan;
    return current->to->store_made(current->to, &drawer.base, &current->map, current->error);
}

/* For --no-maps: gives the frame the shape that the scan's drawing would have. */
static navpack_status measure_drawing(const route *current, frame *ground)
{
    const route_corpus *state = current->corpus->state;
    int64_t scan;
    TRY(find_scan(current, &scan));
    ground->bounds = drawing_bounds(&state->graph, scan, &state->style);
    drawing_size(&ground->bounds, &state->style, &ground->width, &ground->height);
    return NAVPACK_OK;
}

/* Stores the map that the user supplied with --maps, or skips the entry if there is none. */
static navpack_status store_user_map(route *current, const char *folder, frame *ground)
{
    static const char *const endings[] = {"png", "jpg", "jpeg", "PNG", "JPG"};
    const value *all_bounds = ((const route_corpus *)current->corpus->state)->bounds;
    /* The street graph is one scan, whose name the user does not know. So if bounds.json has a
     * single member, its key names the map. */
    const char *name =
        current->project && all_bounds->count == 2 ? all_bounds->items[0]->text : current->scan;
    const value *bounds = value_find(all_bounds, name);
    file_path path;
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(endings) && !found && !strchr(name, '/'); i++) {
        current->item.map_name = arena_format(current->memory, "%s.%s", name, endings[i]);
        TRY(current->item.map_name
                ? file_path_join(&path, folder, current->item.map_name, current->error)
                : FAIL_MEMORY(current->error));
        found = sink_file_exists(current->to, path.text);
    }
    if (!found) {
        const char *detail =
            arena_format(current->memory, "%.200s.png or .jpg, in the folder of --maps", name);
        current->skipped = true;
        return detail ? current->to->skip(current->to, SKIP_MISSING_MAP, detail, current->error)
                      : FAIL_MEMORY(current->error);
    }
    if (!bounds)
        return FAIL_DATA(
            current->error,
            "the bounds.json of --maps lacks \"%.80s\"; add its [left, top, right, bottom]", name);
    TRY_AT(map_bounds_read(bounds, &ground->bounds, current->error), current->error,
           "the bounds.json of --maps: \"%.80s\"", name);
    if (current->project)
        current->project(current->corpus, &ground->bounds);
    return current->to->store_map(current->to, path.text, &current->map, current->error);
}

static bool has_any_key(const value *object, const char *const *keys)
{
    while (*keys && !value_peek(object, *keys))
        keys++;
    return *keys != NULL;
}

/* Stores every key of the entry that the build does not use as the sample's meta. */
static navpack_status keep_meta(route *current)
{
    value rest = {.kind = VALUE_DICT,
                  .items = ARENA_NEW(current->memory, value *, current->entry->count + 1)};
    if (!rest.items)
        return FAIL_MEMORY(current->error);
    for (size_t i = 0; i < current->entry->count; i += 2) {
        const value member = {.kind = VALUE_DICT, .count = 2, .items = current->entry->items + i};
        if (!has_any_key(&member, current->used_keys) &&
            !(current->corpus->options.given_tokens && has_any_key(&member, token_id_keys))) {
            rest.items[rest.count++] = member.items[0];
            rest.items[rest.count++] = member.items[1];
        }
    }
    buffer text = {0};
    const navpack_status status = record_meta(&rest, &text, current->error);
    const char *kept = arena_string(current->memory, buffer_text(&text));
    current->item.cells[FIELD_META] = (span){kept, text.size};
    buffer_free(&text);
    return kept ? status : FAIL_MEMORY(current->error);
}

static navpack_status keep_tags(route *current)
{
    const char *language = "";
    if (value_is(current->language, VALUE_TEXT) &&
        record_name(current->language, current->memory, &language, NULL) == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(current->error);
    const size_t first = strlen(current->tag) + 1, second = *language ? strlen(language) + 1 : 0;
    char *tags = arena_alloc(current->memory, first + second, 1);
    if (!tags)
        return FAIL_MEMORY(current->error);
    memcpy(tags, current->tag, first);
    memcpy(tags + first, language, second);
    current->item.cells[FIELD_TAGS] = (span){tags, first + second};
    return NAVPACK_OK;
}

navpack_status route_prepare_sample(route *current)
{
    const route_corpus *state = current->corpus->state;
    const source_options *options = &current->corpus->options;
    const route_options *own = current->corpus->own_options;
    const char *maps = own->maps;
    const point start = current->floor[0];
    const double half = BARE_CANVAS_METRES / 2, up = state->style.runs_upward ? half : -half;
    frame ground = {
        .has_bounds = true,
        .bounds = {start.row - half, start.column + up, start.row + half, start.column - up}};
    sample *item = &current->item;
    if (own->no_maps && state->graph_folder) {
        TRY(measure_drawing(current, &ground));
    } else if (maps || state->graph_folder) {
        TRY(maps ? store_user_map(current, maps, &ground) : store_drawing(current, &ground));
        if (current->skipped)
            return NAVPACK_OK;
        frame_set_map(&ground, (int)current->map.tiles.width, (int)current->map.tiles.height);
        item->map = &current->map;
    }
    const placement on_canvas =
        frame_to_canvas(&ground, (map_fit)options->fit, (int)options->image_size, current->floor,
                        current->count, NAN);
    current->canvas_heading =
        wrap_angle(affine_apply_to_angle(&on_canvas.to_pixels, current->heading));
    item->path = (span){current->floor, current->count * sizeof *current->floor};
    item->start_only = current->start_only;
    item->to_pixels = on_canvas.to_pixels;
    item->corner = on_canvas.corner;
    item->without_mask = own->no_maps;
    current->canvas_bounds = on_canvas.bounds;
    if (own->no_maps && item->cells[FIELD_NODES].data)
        item->cells[FIELD_CANVAS_BOUNDS] = (span){&current->canvas_bounds, sizeof(map_bounds)};
    item->cells[FIELD_HEADING] =
        (span){isnan(current->heading) ? NULL : &current->canvas_heading, sizeof(float)};
    item->cells[FIELD_WORLD] = (span){current->world, current->count * sizeof *current->world};
    TRY(keep_tags(current));
    return keep_meta(current);
}

navpack_status route_add(route *current, const char *id, const value *instruction, scoring how)
{
    sample item = current->item;
    if (!(item.id = id))
        return FAIL_MEMORY(current->error);
    if (instruction)
        TRY_AT(value_text(instruction, &item.instruction, current->error), current->error,
               "the instruction");
    TRY(token_ids_read(current->corpus, current->with_ids, current->instruction_index,
                       current->instruction_count, current->memory, &item, current->error));
    item.cells[FIELD_SCORING] = (span){&how, sizeof how};
    return current->skipped ? NAVPACK_OK : current->to->add(current->to, &item, current->error);
}

navpack_status route_load(const source *corpus, const source_input *input, arena *memory, sink *to,
                          navpack_status (*load)(route *, const source_input *),
                          navpack_error *error)
{
    route current = {
        .corpus = corpus, .memory = memory, .to = to, .error = error, .instruction_count = 1};
    const char *default_label = to->label;
    TRY(source_parse(input, memory, &current.entry, error));
    current.with_ids = current.entry;
    const navpack_status status = load(&current, input);
    if (status != NAVPACK_OK && to->label != default_label)
        error_prefix(error, "the id %.80s", to->label);
    TRY_AT(status, error, "%s", input->location);
    return NAVPACK_OK;
}
