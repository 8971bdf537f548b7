#include "pack/derived.h"

#include "base/number.h"
#include "codec/utf8.h"
#include "raster/map_bounds.h"

static navpack_status keep(span bytes, arena *memory, span *cell, navpack_error *error)
{
    *cell = (span){arena_copy(memory, bytes.data, bytes.size), bytes.size};
    return cell->data ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status derive_words(cursor *position, arena *memory, span *out, navpack_error *error)
{
    const pack_settings *settings = &cursor_pack(position)->settings;
    span text;
    TRY(cursor_cell(position, FIELD_INSTRUCTION, memory, &text, error));
    if (utf8_check(text, NULL) != NAVPACK_OK)
        return cursor_fail(position, FIELD_INSTRUCTION, error);
    string_list words = {0};
    tokenizer_split(&settings->tokenizer, text, &words);
    const span kept =
        string_list_first(buffer_span(&words), words.failed ? 0 : (size_t)settings->max_len);
    const navpack_status status =
        words.failed ? FAIL_MEMORY(error) : keep(kept, memory, out, error);
    buffer_free(&words);
    return status;
}

/* The stored cells that a route's other fields follow from. */
typedef struct stored_route {
    const int64_t *nodes;
    size_t count;
    map_bounds bounds;
    bool has_path;
} stored_route;

static navpack_status read_route(cursor *position, arena *memory, stored_route *out,
                                 navpack_error *error)
{
    span nodes, bounds, has_path;
    TRY(cursor_cell(position, FIELD_NODES, memory, &nodes, error));
    TRY(cursor_cell(position, FIELD_CANVAS_BOUNDS, memory, &bounds, error));
    TRY(cursor_cell(position, FIELD_HAS_PATH, memory, &has_path, error));
    *out = (stored_route){nodes.data, nodes.size / sizeof(int64_t),
                          .has_path = *(const uint8_t *)has_path.data != 0};
    if (out->count == 0)
        return cursor_fail(position, FIELD_NODES, error);
    return map_bounds_make(bounds.data, &out->bounds, NULL) == NAVPACK_OK
               ? NAVPACK_OK
               : cursor_fail(position, FIELD_CANVAS_BOUNDS, error);
}

static navpack_status derive_points(cursor *position, const nav_graph *graph, const bool *wanted,
                                    arena *memory, span *cells, navpack_error *error)
{
    stored_route route;
    TRY(read_route(position, memory, &route, error));
    point *points = arena_alloc(memory, route.count, sizeof *points);
    double(*world)[3] = arena_alloc(memory, route.count, sizeof *world);
    if (!points || !world)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < route.count; i++) {
        points[i] = (point){graph->points[route.nodes[i]][0], graph->points[route.nodes[i]][1]};
        memcpy(world[i], graph->positions[route.nodes[i]], sizeof *world);
    }
    const affine to_pixels = map_bounds_apply(
        &route.bounds, cursor_pack(position)->settings.mask.size, points, route.count);
    const point last = route.has_path ? points[route.count - 1] : (point){-1, -1};
    const int64_t start[] = {number_truncate(points->row), number_truncate(points->column)};
    const int64_t goal[] = {number_truncate(last.row), number_truncate(last.column)};
    const span values[STANDARD_FIELDS] = {
        [FIELD_PATH] = {points, route.has_path ? route.count * sizeof *points : 0},
        [FIELD_START] = {start, sizeof start},
        [FIELD_GOAL] = {goal, sizeof goal},
        [FIELD_TRANSFORM] = {&to_pixels, sizeof to_pixels},
        [FIELD_START_POINT] = {points, sizeof *points},
        [FIELD_WORLD] = {world, route.count * sizeof *world},
    };
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        if (values[id].data && wanted[id])
            TRY(keep(values[id], memory, &cells[id], error));
    }
    return NAVPACK_OK;
}

navpack_status derived_read(cursor *position, const nav_graph *graph, const bool *wanted,
                            arena *memory, span *cells, navpack_error *error)
{
    const schema *columns = &cursor_pack(position)->schema;
    if (!columns->is_compact)
        return NAVPACK_OK;
    if (wanted[FIELD_COMMAND] && columns->fields[FIELD_COMMAND].derived)
        TRY(derive_words(position, memory, &cells[FIELD_COMMAND], error));
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        if (wanted[id] && columns->fields[id].derived && id != FIELD_COMMAND)
            return derive_points(position, graph, wanted, memory, cells, error);
    }
    return NAVPACK_OK;
}
