#include "route/graph.h"

#include <math.h>

#include "base/buffer.h"
#include "base/checksum.h"
#include "text/string_list.h"

/* A key of `name_slots`. Node ids are unique only within a scan, so the key includes the scan. Scan
 * names use the same table, with `scan` set to -1. */
typedef struct name_key {
    digest name;
    int64_t scan;
} name_key;

int64_t graph_find_node(const nav_graph *graph, int64_t scan, const char *id)
{
    const name_key key = {digest_of(id, strlen(id)), scan};
    return (int64_t)hash_map_get(&graph->name_slots, &key, sizeof key) - 1;
}

int64_t graph_find_scan(const nav_graph *graph, const char *name)
{
    return graph_find_node(graph, -1, name);
}

int64_t graph_scan_of(const nav_graph *graph, int64_t node)
{
    const int64_t *start = graph->scan_starts;
    for (size_t count = graph->scan_count; count > 1; count -= count / 2) {
        if (start[count / 2] <= node)
            start += count / 2;
    }
    return start - graph->scan_starts;
}

double graph_link_length(const nav_graph *graph, int64_t from, int64_t to)
{
    const adjacency *along = &graph->next[ALONG_LINKS];
    for (size_t i = along->starts[from]; i < along->starts[from + 1]; i++) {
        if (along->nodes[i] == to)
            return along->lengths[i];
    }
    return -1;
}

static const void *copy_of(nav_graph *graph, span table)
{
    return arena_copy(&graph->memory, table.data, table.size);
}

/* Copies a string list into the graph, and returns an array of pointers to its strings. */
static const char **list_of(nav_graph *graph, string_list_view strings, size_t count)
{
    const string_list_view copy = {copy_of(graph, strings), strings.size};
    const char **list = copy.data ? ARENA_NEW(&graph->memory, const char *, count + 1) : NULL;
    if (!list)
        return NULL;
    const char **next = list;
    FOR_EACH_STRING (string, copy)
        *next++ = string;
    return list;
}

static bool is_terminated(string_list_view strings)
{
    return strings.size == 0 || ((const char *)strings.data)[strings.size - 1] == '\0';
}

static bool coordinates_in_range(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(numbers[i]) <= GRAPH_MAX_COORDINATE))
            return false;
    }
    return true;
}

/* Returns true if the scans cover the nodes in order, all coordinates are in range, and each link
 * joins two nodes of one scan. */
static bool is_valid(const nav_graph *graph, const graph_link *links, size_t link_count)
{
    const int64_t nodes = (int64_t)graph->node_count;
    bool valid = graph->scan_starts[0] == 0 && graph->scan_starts[graph->scan_count] == nodes &&
                 coordinates_in_range(*graph->positions, 3 * graph->node_count) &&
                 coordinates_in_range(*graph->points, 2 * graph->node_count);
    for (size_t i = 0; valid && i < graph->scan_count; i++)
        valid = graph->scan_starts[i] <= graph->scan_starts[i + 1];
    const int64_t *scan = graph->scan_starts;
    for (size_t i = 0; valid && i < link_count; i++) {
        const int64_t low = MIN(links[i].from, links[i].to), high = MAX(links[i].from, links[i].to);
        if (low < 0 || high >= nodes)
            return false;
        if (low < scan[0] || low >= scan[1])
            scan = &graph->scan_starts[graph_scan_of(graph, low)];
        valid = high < scan[1];
    }
    return valid;
}

static double length_of(const nav_graph *graph, graph_link link)
{
    double squares = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const double step = graph->positions[link.from][axis] - graph->positions[link.to][axis];
        squares += step * step;
    }
    return graph->counts_hops ? 1 : sqrt(squares);
}

/* Builds the adjacency for one direction. Returns false if memory runs out. */
static bool build_adjacency(nav_graph *graph, graph_direction direction, const graph_link *links,
                            size_t count)
{
    /* This is a counting sort. Node n's links are counted in starts[n + 2], so after the prefix sum
     * starts[n + 1] is where they begin. Filling them in advances starts[n + 1] to their end, which
     * is where node n + 1's begin. */
    size_t *starts = ARENA_NEW(&graph->memory, size_t, graph->node_count + 2);
    int64_t *nodes = arena_alloc(&graph->memory, count + 1, sizeof *nodes);
    double *lengths = arena_alloc(&graph->memory, count + 1, sizeof *lengths);
    if (!starts || !nodes || !lengths)
        return false;
    const bool against = direction == AGAINST_LINKS;
    for (size_t i = 0; i < count; i++)
        starts[(against ? links[i].to : links[i].from) + 2]++;
    for (size_t node = 2; node < graph->node_count + 2; node++)
        starts[node] += starts[node - 1];
    for (size_t i = 0; i < count; i++) {
        const size_t slot = starts[(against ? links[i].to : links[i].from) + 1]++;
        nodes[slot] = against ? links[i].from : links[i].to;
        lengths[slot] = length_of(graph, links[i]);
    }
    graph->next[direction] = (adjacency){starts, nodes, lengths};
    return true;
}

static bool is_one_way(const nav_graph *graph, graph_link link)
{
    return graph_link_length(graph, link.to, link.from) < 0;
}

/* Builds the adjacency for all directions. If every link has a reverse link, as is usual indoors,
 * the three directions share one. */
static bool build_adjacencies(nav_graph *graph, const graph_link *links, size_t count)
{
    size_t first = 0;
    if (!build_adjacency(graph, ALONG_LINKS, links, count))
        return false;
    while (first < count && !is_one_way(graph, links[first]))
        first++;
    graph->next[AGAINST_LINKS] = graph->next[EITHER_WAY] = graph->next[ALONG_LINKS];
    if (first == count)
        return true;

    buffer both = {0};
    buffer_append(&both, links, count * sizeof *links);
    for (const graph_link *link = links + first; link < links + count; link++) {
        if (is_one_way(graph, *link))
            buffer_append(&both, &(graph_link){link->to, link->from}, sizeof *link);
    }
    const bool connected = !both.failed && build_adjacency(graph, AGAINST_LINKS, links, count) &&
                           build_adjacency(graph, EITHER_WAY, BUFFER_ITEMS(&both, graph_link),
                                           BUFFER_COUNT(&both, graph_link));
    buffer_free(&both);
    return connected;
}

/* Adds a name to `name_slots`. If a name repeats, the first one wins. Returns false if memory runs
 * out. */
static bool index_name(nav_graph *graph, int64_t scan, const char *name, int64_t index)
{
    const name_key key = {digest_of(name, strlen(name)), scan};
    uint32_t *slot = hash_map_put(&graph->name_slots, &key, sizeof key);
    if (slot && *slot == 0)
        *slot = (uint32_t)index + 1;
    return slot != NULL;
}

static bool index_names(nav_graph *graph)
{
    bool indexed = true;
    for (int64_t scan = 0; indexed && scan < (int64_t)graph->scan_count; scan++) {
        indexed = index_name(graph, -1, graph->scans[scan], scan);
        for (int64_t node = graph->scan_starts[scan];
             indexed && node < graph->scan_starts[scan + 1]; node++)
            indexed = index_name(graph, scan, graph->ids[node], node);
    }
    return indexed;
}

navpack_status graph_make(nav_graph *out, const graph_tables *tables, navpack_error *error)
{
    *out = (nav_graph){.counts_hops = tables->counts_hops};
    if (!is_terminated(tables->ids) || !is_terminated(tables->scans))
        return FAIL_DATA(error, "the graph's names are not valid");
    const size_t nodes = string_list_count(tables->ids), scans = string_list_count(tables->scans);
    if (tables->scan_starts.size != (scans + 1) * sizeof(int64_t) ||
        tables->positions.size != nodes * sizeof *out->positions ||
        tables->points.size != nodes * sizeof *out->points)
        return FAIL_DATA(error, "the graph's tables differ in length");

    const size_t link_count = tables->links.size / sizeof(graph_link);
    const graph_link *links = tables->links.data;
    out->node_count = nodes;
    out->scan_count = scans;
    out->ids = list_of(out, tables->ids, nodes);
    out->scans = list_of(out, tables->scans, scans);
    out->scan_starts = copy_of(out, tables->scan_starts);
    out->positions = copy_of(out, tables->positions);
    out->points = copy_of(out, tables->points);
    if (!out->ids || !out->scans || !out->scan_starts || !out->positions || !out->points)
        return FAIL_MEMORY(error);
    if (!is_valid(out, links, link_count))
        return FAIL_DATA(error, "the graph's scans, positions or links are not valid");
    return build_adjacencies(out, links, link_count) && index_names(out) ? NAVPACK_OK
                                                                         : FAIL_MEMORY(error);
}

void graph_free(nav_graph *graph)
{
    hash_map_free(&graph->name_slots);
    arena_free(&graph->memory);
}
