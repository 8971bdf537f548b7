#include "source/records/record_route.h"

#include "route/metrics.h"
#include "source/records/record.h"
#include "source/routes/route.h"

/* How far a record's point may lie from its route's, for the rounding of a file of text. */
#define TOLERANCE_METRES 1e-4

static navpack_status require_list(const value *entry, const char *key, const value **out,
                                   navpack_error *error)
{
    TRY(value_require(entry, key, out, error));
    TRY_AT(value_expect(*out, VALUE_LIST, error), error, "\"%s\"", key);
    return NAVPACK_OK;
}

static navpack_status read_nodes(const value *entry, const char *key, const nav_graph *graph,
                                 arena *memory, span *out, navpack_error *error)
{
    const value *scan_name, *list;
    const char *name;
    TRY(value_require(entry, "scan", &scan_name, error));
    TRY(route_name(scan_name, &name, error));
    const int64_t scan = graph_find_scan(graph, name);
    if (scan < 0)
        return FAIL_DATA(error, "the pack of --like or --base has no scan \"%.80s\"", name);
    TRY(require_list(entry, key, &list, error));
    int64_t *nodes = ARENA_NEW(memory, int64_t, list->count + 1);
    if (!nodes)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < list->count; i++) {
        TRY_AT(route_name(list->items[i], &name, error), error, "\"%s\"", key);
        if ((nodes[i] = graph_find_node(graph, scan, name)) < 0)
            return FAIL_DATA(error, "the node \"%.80s\" is not in the graph of \"%.80s\"", name,
                             graph->scans[scan]);
    }
    *out = (span){nodes, list->count * sizeof *nodes};
    return NAVPACK_OK;
}

static navpack_status read_positions(const value *entry, const char *key, arena *memory, span *out,
                                     navpack_error *error)
{
    const value *list;
    TRY(require_list(entry, key, &list, error));
    double(*positions)[3] = arena_alloc(memory, list->count + 1, sizeof *positions);
    if (!positions)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < list->count; i++)
        TRY_AT(route_read_point(list->items[i], positions[i], error), error, "\"%s\"", key);
    *out = (span){positions, list->count * sizeof *positions};
    return NAVPACK_OK;
}

static navpack_status read_walk(const value *entry, const nav_graph *graph, arena *memory,
                                span *cells, navpack_error *error)
{
    TRY(read_nodes(entry, "nodes", graph, memory, &cells[FIELD_NODES], error));
    const int64_t *nodes = cells[FIELD_NODES].data;
    const size_t count = cells[FIELD_NODES].size / sizeof *nodes;
    double(*positions)[3] = arena_alloc(memory, count + 1, sizeof *positions);
    if (!positions)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && nodes[i] != nodes[i - 1] &&
            graph_link_length(graph, nodes[i - 1], nodes[i]) < 0)
            return FAIL_DATA(error, "it jumps from \"%.80s\" to \"%.80s\", which no link joins",
                             graph->ids[nodes[i - 1]], graph->ids[nodes[i]]);
        memcpy(positions[i], graph->positions[nodes[i]], sizeof *positions);
    }
    cells[FIELD_WORLD] = (span){positions, count * sizeof *positions};
    return value_peek(entry, "goals")
               ? read_nodes(entry, "goals", graph, memory, &cells[FIELD_GOAL_NODES], error)
               : NAVPACK_OK;
}

static navpack_status match_points(const nav_graph *graph, const span *cells, buffer *points,
                                   navpack_error *error)
{
    const int64_t *nodes = cells[FIELD_NODES].data;
    const double(*positions)[3] = cells[FIELD_WORLD].data;
    const size_t count = cells[FIELD_WORLD].size / sizeof *positions;
    bool matches = count == BUFFER_COUNT(points, point);
    for (size_t i = 0; matches && i < count; i++) {
        point *given = &BUFFER_ITEMS(points, point)[i];
        const point exact = nodes ? (point){graph->points[nodes[i]][0], graph->points[nodes[i]][1]}
                                  : (point){positions[i][0], positions[i][2]};
        matches = hypot(given->row - exact.row, given->column - exact.column) <= TOLERANCE_METRES;
        *given = exact;
    }
    return matches && count > 0
               ? NAVPACK_OK
               : FAIL_DATA(error, "it does not lie where \"path\" does; change both together");
}

navpack_status record_route_read(const value *entry, const nav_graph *graph, buffer *points,
                                 arena *memory, sample *item, navpack_error *error)
{
    const value *member;
    int64_t rule;
    scoring *how = ARENA_NEW(memory, scoring, 1);
    if (!how)
        return FAIL_MEMORY(error);
    if (value_integer(value_peek(entry, RECORD_RULE_KEY), &rule, NULL) != NAVPACK_OK ||
        rule <= RULE_POINTS || rule >= RULES)
        return FAIL_DATA(error, "\"" RECORD_RULE_KEY "\" must stay as pack.records() gave it");
    TRY(value_require(entry, "is_scored", &member, error));
    TRY_AT(value_expect(member, VALUE_BOOL, error), error, "\"is_scored\"");
    *how = (scoring){(uint8_t)rule, member->integer != 0};
    item->cells[FIELD_SCORING] = (span){how, sizeof *how};

    TRY(rule_walks_on_graph((route_rule)rule)
            ? read_walk(entry, graph, memory, item->cells, error)
            : read_positions(entry, "positions", memory, &item->cells[FIELD_WORLD], error));
    if (value_peek(entry, "locations"))
        TRY(read_positions(entry, "locations", memory, &item->cells[FIELD_DENSE_PATH], error));
    return match_points(graph, item->cells, points, error);
}
