#include "route/search.h"

#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"

enum { SMALL_SCAN = 1024 };
#define MAX_ROW_BYTES (32 * MIB)

/* Each member counts only if its stamp is the search's, so that nothing has to be cleared. */
typedef struct visit {
    double distance;
    int64_t before;
    double step; /* the length of the link from `before` */
    uint64_t reached, wanted;
} visit;

typedef struct waiting {
    double distance;
    int64_t node;
} waiting;

/* The two ends of a pair of nodes. */
enum { START, GOAL, ENDS };

/* The pairs that have one node at one of their ends. Zero between calls. */
typedef struct pair_group {
    size_t uses;
    size_t first; /* the index + 1 of the first pair that a search from this node will answer */
} pair_group;

struct graph_search {
    const nav_graph *net;
    uint64_t stamp;
    visit *visits;
    pair_group (*groups)[ENDS]; /* for each node */
    waiting *queue;             /* a heap; where hops count, a plain queue does as well */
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
    search->groups = calloc(net->node_count + 1, sizeof *search->groups);
    search->rows = ARENA_NEW(&search->memory, double *, net->node_count + 1);
    search->queue = arena_alloc(&search->memory, links + 1, sizeof(waiting));
    if (search->visits && search->groups && search->rows && search->queue)
        return search;
    search_free(search);
    return NULL;
}

void search_free(graph_search *search)
{
    if (!search)
        return;
    free(search->visits);
    free(search->groups);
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

static void reach(graph_search *search, int64_t node, double distance, int64_t before, double step)
{
    visit *at = &search->visits[node];
    if (at->reached == search->stamp && at->distance <= distance)
        return;
    *at = (visit){distance, before, step, search->stamp, at->wanted};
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
    reach(search, source, 0, source, 0);
    while (unsettled > 0 && search->first < search->end) {
        const waiting at = pop(search);
        if (at.distance > search->visits[at.node].distance)
            continue;
        unsettled -= search->visits[at.node].wanted == search->stamp;
        for (size_t i = next->starts[at.node]; i < next->starts[at.node + 1]; i++)
            reach(search, next->nodes[i], at.distance + next->lengths[i], at.node,
                  next->lengths[i]);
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
    if (search->rows[from] || count >= SMALL_SCAN || search->row_bytes >= MAX_ROW_BYTES)
        return search->rows[from];
    double *row = search->rows[from] = arena_alloc(&search->memory, count, sizeof *row);
    search->row_bytes += count * sizeof *row;
    if (row)
        fill_row(&search->net->next[EITHER_WAY], from, first, count, row);
    return row;
}

/* The first node of a node's scan, followed by the end of that scan. */
static const int64_t *scan_around(graph_search *search, int64_t node)
{
    if (node < search->scan[0] || node >= search->scan[1])
        search->scan = &search->net->scan_starts[graph_scan_of(search->net, node)];
    return search->scan;
}

void search_distances(graph_search *search, int64_t from, const int64_t *to, size_t count,
                      double *out)
{
    const int64_t *scan = scan_around(search, from);
    const double *row = row_from(search, from, scan[0], scan[1]);
    if (!row)
        run(search, EITHER_WAY, from, to, count);
    for (size_t i = 0; i < count; i++)
        out[i] = to[i] < scan[0] || to[i] >= scan[1] ? INFINITY
                 : row                               ? row[to[i] - scan[0]]
                                                     : found_distance(search, to[i]);
}

/* Pairs of nodes, and where their answers go: `distances` or `moves`. */
typedef struct pair_batch {
    const int64_t *ends[ENDS];
    size_t count;
    bool wants_moves;
    double *distances;
    int64_t *moves;

    buffer pending;   /* size_t: the pairs that need a search */
    size_t *next;     /* for each pair, the index + 1 of the next in its group */
    int64_t *targets; /* the other ends of one group */
    double *found;    /* their distances */
} pair_batch;

/* Answers a pair if that needs no search. Rounding makes a sum of lengths depend on the end that it
 * starts from, so the row of a small scan is always the start's. */
static bool answer_at_once(graph_search *search, const pair_batch *pairs, size_t i)
{
    const int64_t from = pairs->ends[START][i], to = pairs->ends[GOAL][i];
    const int64_t *scan = MIN(from, to) < 0 ? NULL : scan_around(search, from);
    if (!scan || to < scan[0] || to >= scan[1]) {
        if (pairs->wants_moves)
            pairs->moves[i] = -1;
        else
            pairs->distances[i] = scan ? INFINITY : NAN;
        return true;
    }
    const double *row = pairs->wants_moves || search->net->counts_hops
                            ? NULL
                            : row_from(search, from, scan[0], scan[1]);
    if (row)
        pairs->distances[i] = row[to - scan[0]];
    return row != NULL;
}

/* After a search from the goal, adds up the way from a node in the order that a search from that
 * node would, so that the sum is rounded alike. */
static double distance_toward_source(const graph_search *search, int64_t node)
{
    double sum = 0;
    if (!isfinite(found_distance(search, node)))
        return INFINITY;
    for (; search->visits[node].before != node; node = search->visits[node].before)
        sum += search->visits[node].step;
    return sum;
}

static void answer_group(graph_search *search, const pair_batch *pairs, int end, int64_t source)
{
    const size_t first = search->groups[source][end].first;
    const bool sums_again = end == GOAL && !search->net->counts_hops;
    size_t count = 0;
    for (size_t i = first; i; i = pairs->next[i - 1])
        pairs->targets[count++] = pairs->ends[!end][i - 1];
    /* Moves are searched from the goal, so that those from all nodes make one tree, with no loops.
     */
    if (pairs->wants_moves || sums_again)
        run(search, pairs->wants_moves ? AGAINST_LINKS : EITHER_WAY, source, pairs->targets, count);
    else
        search_distances(search, source, pairs->targets, count, pairs->found);
    for (size_t i = first, k = 0; i; i = pairs->next[i - 1], k++) {
        const int64_t node = pairs->targets[k];
        if (pairs->wants_moves)
            pairs->moves[i - 1] =
                isfinite(found_distance(search, node)) ? search->visits[node].before : -1;
        else
            pairs->distances[i - 1] =
                sums_again ? distance_toward_source(search, node) : pairs->found[k];
    }
}

/* Each pair joins the search from whichever of its ends more pairs share. */
static void answer_pending(graph_search *search, const pair_batch *pairs)
{
    const size_t *pending = BUFFER_ITEMS(&pairs->pending, size_t);
    const size_t count = BUFFER_COUNT(&pairs->pending, size_t);
    for (size_t k = 0; k < count; k++) {
        for (int end = 0; end < ENDS; end++)
            search->groups[pairs->ends[end][pending[k]]][end].uses++;
    }
    for (size_t k = 0; k < count; k++) {
        const size_t i = pending[k];
        pair_group *start = &search->groups[pairs->ends[START][i]][START];
        pair_group *goal = &search->groups[pairs->ends[GOAL][i]][GOAL];
        pair_group *group = pairs->wants_moves || goal->uses > start->uses ? goal : start;
        pairs->next[i] = group->first;
        group->first = i + 1;
    }
    for (size_t k = 0; k < count; k++) {
        for (int end = 0; end < ENDS; end++) {
            const int64_t node = pairs->ends[end][pending[k]];
            if (search->groups[node][end].first)
                answer_group(search, pairs, end, node);
            search->groups[node][end] = (pair_group){0};
        }
    }
}

static navpack_status answer_pairs(graph_search *search, pair_batch *pairs, navpack_error *error)
{
    for (size_t i = 0; i < pairs->count; i++) {
        if (!answer_at_once(search, pairs, i))
            buffer_append(&pairs->pending, &i, sizeof i);
    }
    const size_t pending = BUFFER_COUNT(&pairs->pending, size_t);
    if (pending == 0)
        return buffer_status(&pairs->pending, error);
    pairs->next = calloc(pairs->count, sizeof *pairs->next);
    pairs->targets = calloc(pending, sizeof *pairs->targets);
    pairs->found = calloc(pending, sizeof *pairs->found);
    const bool ready = !pairs->pending.failed && pairs->next && pairs->targets && pairs->found;
    if (ready)
        answer_pending(search, pairs);
    buffer_free(&pairs->pending);
    free(pairs->next);
    free(pairs->targets);
    free(pairs->found);
    return ready ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status search_pair_distances(graph_search *search, const int64_t *from, const int64_t *to,
                                     size_t count, double *out, navpack_error *error)
{
    return answer_pairs(search, &(pair_batch){{from, to}, count, .distances = out}, error);
}

navpack_status search_next_nodes(graph_search *search, const int64_t *from, const int64_t *goals,
                                 size_t count, int64_t *out, navpack_error *error)
{
    return answer_pairs(
        search, &(pair_batch){{from, goals}, count, .wants_moves = true, .moves = out}, error);
}

uint64_t search_count(const graph_search *search)
{
    return search->stamp;
}
