#include "route/graph_draft.h"

static int64_t count_nodes(const graph_draft *draft)
{
    return (int64_t)(draft->points.size / (2 * sizeof(double)));
}

int64_t graph_draft_begin_scan(graph_draft *draft, const char *name)
{
    const int64_t first = count_nodes(draft);
    string_list_add(&draft->scans, span_of(name));
    buffer_append(&draft->scan_starts, &first, sizeof first);
    return first;
}

navpack_status graph_draft_finish(graph_draft *draft, graph_tables *out, navpack_error *error)
{
    buffer_append(&draft->scan_starts, &(int64_t){count_nodes(draft)}, sizeof(int64_t));
    *out = (graph_tables){buffer_span(&draft->ids),
                          buffer_span(&draft->scans),
                          buffer_span(&draft->scan_starts),
                          buffer_span(&draft->positions),
                          buffer_span(&draft->points),
                          buffer_span(&draft->links),
                          draft->counts_hops};
    return draft->ids.failed || draft->scans.failed || draft->scan_starts.failed ||
                   draft->positions.failed || draft->points.failed || draft->links.failed
               ? FAIL_MEMORY(error)
               : NAVPACK_OK;
}

void graph_draft_free(graph_draft *draft)
{
    buffer *tables[] = {&draft->ids,       &draft->scans,  &draft->scan_starts,
                        &draft->positions, &draft->points, &draft->links};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        buffer_free(tables[i]);
}

static void copy_scan(graph_draft *draft, const nav_graph *graph, size_t scan)
{
    const adjacency *links = &graph->next[ALONG_LINKS];
    const int64_t first = graph->scan_starts[scan];
    const int64_t shift = graph_draft_begin_scan(draft, graph->scans[scan]) - first;
    for (int64_t node = first; node < graph->scan_starts[scan + 1]; node++) {
        string_list_add(&draft->ids, span_of(graph->ids[node]));
        buffer_append(&draft->positions, graph->positions[node], sizeof *graph->positions);
        buffer_append(&draft->points, graph->points[node], sizeof *graph->points);
        for (size_t i = links->starts[node]; i < links->starts[node + 1]; i++)
            buffer_append(&draft->links, &(graph_link){node + shift, links->nodes[i] + shift},
                          sizeof(graph_link));
    }
}

void graph_draft_add(graph_draft *draft, const nav_graph *graph)
{
    draft->counts_hops = graph->counts_hops;
    for (size_t scan = 0; scan < graph->scan_count; scan++)
        copy_scan(draft, graph, scan);
}

/* Whether two nodes have the same id, position and links. `shift` is the index of b's scan's first
 * node, less that of a's. */
static bool is_same_node(const nav_graph *a, const nav_graph *b, int64_t node, int64_t shift)
{
    const adjacency *in_a = &a->next[ALONG_LINKS], *in_b = &b->next[ALONG_LINKS];
    const size_t degree = graph_degree(a, node);
    bool same =
        strcmp(a->ids[node], b->ids[node + shift]) == 0 && degree == graph_degree(b, node + shift);
    for (size_t axis = 0; axis < 3; axis++)
        same &= a->positions[node][axis] == b->positions[node + shift][axis];
    for (size_t i = 0; same && i < degree; i++)
        same = in_a->nodes[in_a->starts[node] + i] + shift ==
               in_b->nodes[in_b->starts[node + shift] + i];
    return same;
}

static bool is_same_scan(const nav_graph *a, size_t in_a, const nav_graph *b, size_t in_b)
{
    const int64_t shift = b->scan_starts[in_b] - a->scan_starts[in_a];
    bool same = a->scan_starts[in_a + 1] + shift == b->scan_starts[in_b + 1];
    for (int64_t node = a->scan_starts[in_a]; same && node < a->scan_starts[in_a + 1]; node++)
        same = is_same_node(a, b, node, shift);
    return same;
}

static navpack_status draft_union(graph_draft *draft, const nav_graph *graph,
                                  const nav_graph *other, navpack_error *error)
{
    if (graph->scan_count > 0 && graph->counts_hops != other->counts_hops)
        return FAIL_USAGE(error, "one graph is of streets, and the other of buildings");
    graph_draft_add(draft, graph);
    draft->counts_hops = other->counts_hops;
    for (size_t scan = 0; scan < other->scan_count; scan++) {
        const int64_t known = graph_find_scan(graph, other->scans[scan]);
        if (known < 0)
            copy_scan(draft, other, scan);
        else if (!is_same_scan(graph, (size_t)known, other, scan))
            return FAIL_USAGE(error,
                              "they have two different graphs under the scan name \"%.80s\"; "
                              "build both with the same graph of it (--graphs), or rename one",
                              other->scans[scan]);
    }
    return NAVPACK_OK;
}

navpack_status graph_extend(nav_graph *graph, const nav_graph *other, navpack_error *error)
{
    graph_draft draft = {0};
    graph_tables tables;
    navpack_status status = draft_union(&draft, graph, other, error);
    if (status == NAVPACK_OK)
        status = graph_draft_finish(&draft, &tables, error);
    if (status == NAVPACK_OK) {
        graph_free(graph);
        status = graph_make(graph, &tables, error);
    }
    graph_draft_free(&draft);
    return status;
}

int64_t *graph_indices_in(const nav_graph *whole, const nav_graph *part, arena *memory)
{
    int64_t *indices = ARENA_NEW(memory, int64_t, part->node_count + 1);
    for (size_t scan = 0; indices && scan < part->scan_count; scan++) {
        const int64_t first = whole->scan_starts[graph_find_scan(whole, part->scans[scan])];
        for (int64_t node = part->scan_starts[scan]; node < part->scan_starts[scan + 1]; node++)
            indices[node] = first + node - part->scan_starts[scan];
    }
    return indices;
}
