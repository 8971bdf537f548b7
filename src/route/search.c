#include "route/search.h"

#include <math.h>
#include <stdlib.h>

enum { SMALL_SCAN = 1024 };
#define MOST_ROW_BYTES (32 * MIB)

/* Each member counts only if its stamp is the search's, so that nothing has to be cleared. */
typedef struct visit {
    double distance;
    int64_t before;
    uint64_t reached, wanted;
} visit;

typedef struct waiting {
    double distance;
    int64_t node;
} waiting;

struct graph_search {
    const nav_graph *net;
    uint64_t stamp;
    visit *visits;
    waiting *queue; /* a heap; where hops count, a plain queue does as well */
    size_t first, end;
    double **rows;
    size_t row_bytes;
    const int64_t *scan; /* the start and the end of the last that was searched */
    arena memory;
};

graph_search *search_new(const nav_graph *net)
{
    graph_search *search = calloc(1, sizeof *search);
    if (!search)
        return NULL;
    const size_t links = net->next[EITHER_WAY].starts[net->node_count];
    search->net = net;
    search->scan = net->scan_starts;
    search->visits = calloc(net->node_count + 1, sizeof(visit));
    search->rows = ARENA_NEW(&search->memory, double *, net->node_count + 1);
    search->queue = arena_alloc(&search->memory, links + 1, sizeof(waiting));
    if (search->visits && search->rows && search->queue)
        return search;
    search_free(search);
    return NULL;
}

void search_free(graph_search *search)
{
    if (!search)
        return;
    free(search->visits);
    arena_free(&search->memory);
    free(search);
}

static void push(graph_search *search, waiting added)
{
    waiting *heap = search->queue;
    size_t at = search->end++;
    for (; !search->net->counts_hops && at > 0 && heap[(at - 1) / 2].distance > added.distance;
         at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static waiting pop(graph_search *search)
{
    waiting *heap = search->queue;
    if (search->net->counts_hops)
        return heap[search->first++];
    const waiting nearest = heap[0], moved = heap[--search->end];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < search->end; at = child) {
        child += child + 1 < search->end && heap[child + 1].distance < heap[child].distance;
        if (moved.distance <= heap[child].distance)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return nearest;
}

static void reach(graph_search *search, int64_t node, double distance, int64_t before)
{
    visit *at = &search->visits[node];
    if (at->reached == search->stamp && at->distance <= distance)
        return;
    *at = (visit){distance, before, search->stamp, at->wanted};
    push(search, (waiting){distance, node});
}

/* Dijkstra's search, until `targets` are settled. */
static void run(graph_search *search, graph_direction direction, int64_t source,
                const int64_t *targets, size_t count)
{
    const adjacency *next = &search->net->next[direction];
    size_t unsettled = 0;
    search->stamp++;
    search->first = search->end = 0;
    for (size_t i = 0; i < count; i++) {
        unsettled += search->visits[targets[i]].wanted != search->stamp;
        search->visits[targets[i]].wanted = search->stamp;
    }
    reach(search, source, 0, source);
    while (unsettled > 0 && search->first < search->end) {
        const waiting at = pop(search);
        if (at.distance > search->visits[at.node].distance)
            continue;
        unsettled -= search->visits[at.node].wanted == search->stamp;
        for (size_t i = next->starts[at.node]; i < next->starts[at.node + 1]; i++)
            reach(search, next->nodes[i], at.distance + next->lengths[i], at.node);
    }
}

static double found_distance(const graph_search *search, int64_t node)
{
    const visit *at = &search->visits[node];
    return at->reached == search->stamp ? at->distance : INFINITY;
}

/* Bellman and Ford's search, which on a small scan is twice as fast, since it needs no heap. */
static void fill_row(const adjacency *next, int64_t from, int64_t first, size_t count, double *row)
{
    uint16_t ring[SMALL_SCAN] = {(uint16_t)(from - first)};
    bool queued[SMALL_SCAN] = {0};
    for (size_t node = 0; node < count; node++)
        row[node] = INFINITY;
    row[ring[0]] = 0;
    for (size_t head = 0, tail = 1; head < tail; head++) {
        const size_t node = ring[head % SMALL_SCAN], *links = &next->starts[first] + node;
        queued[node] = false;
        for (size_t i = links[0]; i < links[1]; i++) {
            const size_t other = (size_t)(next->nodes[i] - first);
            const double distance = row[node] + next->lengths[i];
            const bool nearer = distance < row[other];
            row[other] = MIN(distance, row[other]);
            ring[tail % SMALL_SCAN] = (uint16_t)other;
            tail += nearer & !queued[other];
            queued[other] |= nearer;
        }
    }
}

/* To the nodes from `first` up to `end`. NULL if it is not to be kept. */
static const double *row_from(graph_search *search, int64_t from, int64_t first, int64_t end)
{
    const size_t count = (size_t)(end - first);
    if (search->rows[from] || count >= SMALL_SCAN || search->row_bytes >= MOST_ROW_BYTES)
        return search->rows[from];
    double *row = search->rows[from] = arena_alloc(&search->memory, count, sizeof *row);
    search->row_bytes += count * sizeof *row;
    if (row)
        fill_row(&search->net->next[EITHER_WAY], from, first, count, row);
    return row;
}

void search_distances(graph_search *search, int64_t from, const int64_t *to, size_t count,
                      double *out)
{
    if (from < search->scan[0] || from >= search->scan[1])
        search->scan = &search->net->scan_starts[graph_scan_of(search->net, from)];
    const int64_t *scan = search->scan;
    const double *row = row_from(search, from, scan[0], scan[1]);
    if (!row)
        run(search, EITHER_WAY, from, to, count);
    for (size_t i = 0; i < count; i++)
        out[i] = to[i] < scan[0] || to[i] >= scan[1] ? INFINITY
                 : row                               ? row[to[i] - scan[0]]
                                                     : found_distance(search, to[i]);
}

/* The search starts at the goal, so that the moves from all nodes make one tree, with no loops. */
int64_t search_next_node(graph_search *search, int64_t from, int64_t goal)
{
    run(search, AGAINST_LINKS, goal, &from, 1);
    return isfinite(found_distance(search, from)) ? search->visits[from].before : -1;
}
