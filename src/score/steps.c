#include "score/steps.h"

#include <math.h>

static navpack_status check_list(const value *steps, navpack_error *error)
{
    if (!value_is(steps, VALUE_LIST))
        return FAIL_DATA(error, "expected a list of steps, found %s", value_describe(steps));
    if (steps->count == 0)
        return FAIL_DATA(error, "it has no steps; if the agent never moves, list only the start");
    return NAVPACK_OK;
}

/* Returns the number of node ids in a step. R2R's step is [id, heading, elevation], and VLN-DUET's
 * is a list of ids. */
static size_t ids_in(const value *step)
{
    size_t count = 1;
    while (step->kind == VALUE_LIST && count < step->count &&
           value_is(step->items[count], VALUE_TEXT))
        count++;
    return count;
}

/* Checks one node id, and appends its node to `nodes` unless it repeats the previous one. */
static navpack_status append_node(const value *item, const nav_graph *graph, int64_t start,
                                  bool accepts_jumps, int64_t *nodes, size_t *count,
                                  navpack_error *error)
{
    const char *id;
    const int64_t scan = graph_scan_of(graph, start);
    if (!value_is(item, VALUE_TEXT))
        return FAIL_DATA(error,
                         "expected a node's id as text, found %s; pack.nodes has each node's id",
                         value_describe(item));
    TRY(value_text(item, &id, error));
    const int64_t node = graph_find_node(graph, scan, id);
    if (node < 0)
        return FAIL_DATA(error,
                         "the node \"%.80s\" is not in the graph of \"%.80s\"; check that the "
                         "predictions are for this pack and split",
                         id, graph->scans[scan]);
    if (*count == 0 && node != start)
        return FAIL_DATA(error,
                         "it starts at \"%.80s\", but the start is \"%.80s\"; a prediction must "
                         "begin with the start node",
                         id, graph->ids[start]);
    if (!accepts_jumps && *count > 0 && node == nodes[*count - 1])
        return NAVPACK_OK;
    if (!accepts_jumps && *count > 0 && graph_link_length(graph, nodes[*count - 1], node) < 0)
        return FAIL_DATA(error,
                         "it jumps from \"%.80s\" to \"%.80s\", and no edge leads that way; list "
                         "every node that the agent passed",
                         graph->ids[nodes[*count - 1]], id);
    nodes[(*count)++] = node;
    return NAVPACK_OK;
}

navpack_status steps_read_nodes(const value *steps, const nav_graph *graph, int64_t start,
                                bool accepts_jumps, arena *memory, walk *out, navpack_error *error)
{
    size_t max_nodes = 0;
    TRY(check_list(steps, error));
    for (size_t i = 0; i < steps->count; i++)
        max_nodes += ids_in(steps->items[i]);
    int64_t *nodes = arena_alloc(memory, max_nodes, sizeof *nodes);
    if (!nodes)
        return FAIL_MEMORY(error);
    *out = (walk){0, nodes, NULL};
    for (size_t i = 0; i < steps->count; i++) {
        const value *step = steps->items[i];
        const bool nested = step->kind == VALUE_LIST && step->count > 0;
        /* VLN-DUET's agent writes an empty step if it chooses the node that it is at. */
        if (accepts_jumps && i > 0 && step->kind == VALUE_LIST && !nested)
            continue;
        for (size_t j = 0, ids = ids_in(step); j < ids; j++)
            TRY_AT(append_node(nested ? step->items[j] : step, graph, start, accepts_jumps, nodes,
                               &out->count, error),
                   error, "step %zu", i + 1);
    }
    return NAVPACK_OK;
}

static navpack_status read_point(const value *step, size_t axes, double out[3],
                                 navpack_error *error)
{
    const value *list = value_is(step, VALUE_DICT) ? value_peek(step, "position") : step;
    if (!value_is(list, VALUE_LIST) || list->count != axes)
        return FAIL_DATA(error, "expected a point of %zu numbers, in the corpus's own axes", axes);
    for (size_t axis = 0; axis < axes; axis++) {
        TRY(value_finite(list->items[axis], &out[axis], error));
        if (fabs(out[axis]) > GRAPH_MAX_COORDINATE)
            return FAIL_DATA(error, "the coordinate %g is too large", out[axis]);
    }
    return NAVPACK_OK;
}

navpack_status steps_read_points(const value *steps, size_t axes, const double start[3],
                                 double tolerance, arena *memory, walk *out, navpack_error *error)
{
    TRY(check_list(steps, error));
    double(*points)[3] = arena_zeroed(memory, steps->count, sizeof *points);
    if (!points)
        return FAIL_MEMORY(error);
    size_t count = 0;
    for (size_t i = 0; i < steps->count; i++) {
        const double *current = points[count], *previous = points[count - (count > 0)];
        TRY_AT(read_point(steps->items[i], axes, points[count], error), error, "step %zu", i + 1);
        /* Keep the point only if it differs from the previous one. */
        count += count == 0 || current[0] != previous[0] || current[1] != previous[1] ||
                 current[2] != previous[2];
    }
    const double start_error =
        hypot(hypot(points[0][0] - start[0], points[0][1] - start[1]), points[0][2] - start[2]);
    if (!(start_error <= tolerance))
        return FAIL_DATA(error,
                         "it starts %g away from the start; a prediction must begin with the "
                         "start point, and be in the corpus's own units",
                         start_error);
    *out = (walk){count, NULL, (const double(*)[3])points};
    return NAVPACK_OK;
}
