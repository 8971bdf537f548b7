#include "route/search.h"

#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"

/* In a scan with fewer nodes than SMALL_SCAN, a node's distances to all others (its "row") are
 * cached, until the rows take MAX_ROW_BYTES in total. */
enum { SMALL_SCAN = 1024 };
#define MAX_ROW_BYTES (32 * MIB)

/* What a search knows about one node. Each search has a new stamp, so that nothing has to be
 * cleared between searches. */
typedef struct visit {
    double distance;
    int64_t previous;   /* the previous node on the best path so far; the source's is itself */
    double link_length; /* the length of the link from `previous` */
    uint64_t reached;   /* the members above are valid only if this is the current stamp */
    uint64_t wanted;    /* the node is a target if this is the current stamp */
} visit;

typedef struct queue_entry {
    double distance;
    int64_t node;
} queue_entry;

/* The two ends of a pair of nodes. */
enum { START, GOAL, ENDS };

/* A linked list of the pairs that share one node as their start, or as their goal. All groups are
 * zero between calls. */
typedef struct pair_group {
    size_t uses;  /* how many pending pairs have this node at this end */
    size_t first; /* the index + 1 of the first pair that a search from this node will answer */
} pair_group;

struct graph_search {
    const nav_graph *graph;
    uint64_t stamp;             /* the number of the current search */
    visit *visits;              /* for each node */
    pair_group (*groups)[ENDS]; /* for each node */
    queue_entry *queue;         /* a binary heap, or a FIFO queue if every link has length 1 */
    size_t first, end;          /* the queue's occupied range; `first` stays 0 for a heap */
    double **rows;              /* for each node, its cached row or NULL */
    size_t row_bytes;
    const int64_t *scan; /* points into `scan_starts`, at the scan that was used last */
    arena memory;
};

graph_search *search_new(const nav_graph *graph)
{
    graph_search *search = calloc(1, sizeof *search);
    if (!search)
        return NULL;
    const size_t links = graph->next[EITHER_WAY].starts[graph->node_count];
    search->graph = graph;
    search->scan = graph->scan_starts;
    search->visits = calloc(graph->node_count + 1, sizeof(visit));
    search->groups = calloc(graph->node_count + 1, sizeof *search->groups);
    search->rows = ARENA_NEW(&search->memory, double *, graph->node_count + 1);
    search->queue = arena_alloc(&search->memory, links + 1, sizeof(queue_entry));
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

static void push(graph_search *search, queue_entry added)
{
    queue_entry *heap = search->queue;
    size_t index = search->end++;
    for (; !search->graph->counts_hops && index > 0 &&
           heap[(index - 1) / 2].distance > added.distance;
         index = (index - 1) / 2)
        heap[index] = heap[(index - 1) / 2];
    heap[index] = added;
}

static queue_entry pop(graph_search *search)
{
    queue_entry *heap = search->queue;
    if (search->graph->counts_hops)
        return heap[search->first++];
    const queue_entry nearest = heap[0], moved = heap[--search->end];
    size_t index = 0;
    for (size_t child; (child = 2 * index + 1) < search->end; index = child) {
        child += child + 1 < search->end && heap[child + 1].distance < heap[child].distance;
        if (moved.distance <= heap[child].distance)
            break;
        heap[index] = heap[child];
    }
    heap[index] = moved;
    return nearest;
}

/* Records and queues a path to `node`, unless one that is no longer is already known. */
static void relax(graph_search *search, int64_t node, double distance, int64_t previous,
                  double link_length)
{
    visit *state = &search->visits[node];
    if (state->reached == search->stamp && state->distance <= distance)
        return;
    *state = (visit){distance, previous, link_length, search->stamp, state->wanted};
    push(search, (queue_entry){distance, node});
}

/* Runs Dijkstra's algorithm from `source` until the distances to all `targets` are final. */
static void run_dijkstra(graph_search *search, graph_direction direction, int64_t source,
                         const int64_t *targets, size_t count)
{
    const adjacency *next = &search->graph->next[direction];
    size_t unsettled = 0;
    search->stamp++;
    search->first = search->end = 0;
    for (size_t i = 0; i < count; i++) {
        unsettled += search->visits[targets[i]].wanted != search->stamp;
        search->visits[targets[i]].wanted = search->stamp;
    }
    relax(search, source, 0, source, 0);
    while (unsettled > 0 && search->first < search->end) {
        const queue_entry current = pop(search);
        if (current.distance > search->visits[current.node].distance)
            continue;
        unsettled -= search->visits[current.node].wanted == search->stamp;
        for (size_t i = next->starts[current.node]; i < next->starts[current.node + 1]; i++)
            relax(search, next->nodes[i], current.distance + next->lengths[i], current.node,
                  next->lengths[i]);
    }
}

static double found_distance(const graph_search *search, int64_t node)
{
    const visit *state = &search->visits[node];
    return state->reached == search->stamp ? state->distance : INFINITY;
}

/* Computes the distances from one node to the `count` nodes that start at `first`. This uses the
 * queue-based Bellman-Ford algorithm, which needs no heap, and on a small scan is twice as fast as
 * Dijkstra's. */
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
            /* Enqueue without a branch: always write the slot, but keep it only if needed. */
            ring[tail % SMALL_SCAN] = (uint16_t)other;
            tail += nearer & !queued[other];
            queued[other] |= nearer;
        }
    }
}

/* Returns the distances from a node to the nodes of its scan, `first` to `end` - 1, computing them
 * on first use. Returns NULL if the scan is too large, the cache is full, or memory runs out. */
static const double *row_from(graph_search *search, int64_t from, int64_t first, int64_t end)
{
    const size_t count = (size_t)(end - first);
    if (search->rows[from] || count >= SMALL_SCAN || search->row_bytes >= MAX_ROW_BYTES)
        return search->rows[from];
    double *row = search->rows[from] = arena_alloc(&search->memory, count, sizeof *row);
    search->row_bytes += count * sizeof *row;
    if (row)
        fill_row(&search->graph->next[EITHER_WAY], from, first, count, row);
    return row;
}

/* Returns the node range of the scan that contains `node`, as a pointer to {first, end}. */
static const int64_t *scan_range_of(graph_search *search, int64_t node)
{
    if (node < search->scan[0] || node >= search->scan[1])
        search->scan = &search->graph->scan_starts[graph_scan_of(search->graph, node)];
    return search->scan;
}

void search_distances(graph_search *search, int64_t from, const int64_t *to, size_t count,
                      double *out)
{
    const int64_t *scan = scan_range_of(search, from);
    const double *row = row_from(search, from, scan[0], scan[1]);
    if (!row)
        run_dijkstra(search, EITHER_WAY, from, to, count);
    for (size_t i = 0; i < count; i++)
        out[i] = to[i] < scan[0] || to[i] >= scan[1] ? INFINITY
                 : row                               ? row[to[i] - scan[0]]
                                                     : found_distance(search, to[i]);
}

/* The pairs of one call. The answers go to `moves` if `wants_moves` is set, and otherwise to
 * `distances`. */
typedef struct pair_batch {
    const int64_t *ends[ENDS];
    size_t count;
    bool wants_moves;
    double *distances;
    int64_t *moves;

    buffer pending;           /* size_t: the indices of the pairs that need a search */
    size_t *next;             /* for each pair, the index + 1 of the next in its group */
    int64_t *targets;         /* scratch: the other end of each pair in the current group */
    double *target_distances; /* scratch: the distances to `targets` */
} pair_batch;

/* Answers pair `i` and returns true if that needs no search: it has padding, its nodes are in
 * different scans, or a cached row has its distance. The row must be the start's and never the
 * goal's, because the rounding of a sum of lengths depends on the end that it starts from. */
static bool answer_without_search(graph_search *search, const pair_batch *pairs, size_t i)
{
    const int64_t from = pairs->ends[START][i], to = pairs->ends[GOAL][i];
    const int64_t *scan = MIN(from, to) < 0 ? NULL : scan_range_of(search, from);
    if (!scan || to < scan[0] || to >= scan[1]) {
        if (pairs->wants_moves)
            pairs->moves[i] = -1;
        else
            pairs->distances[i] = scan ? INFINITY : NAN;
        return true;
    }
    const double *row = pairs->wants_moves || search->graph->counts_hops
                            ? NULL
                            : row_from(search, from, scan[0], scan[1]);
    if (row)
        pairs->distances[i] = row[to - scan[0]];
    return row != NULL;
}

/* After a search from the goal, returns the distance from `node` to it. The links are added up
 * starting at `node`, so that the sum is rounded just as in a search from `node`. */
static double distance_toward_source(const graph_search *search, int64_t node)
{
    double sum = 0;
    if (!isfinite(found_distance(search, node)))
        return INFINITY;
    for (; search->visits[node].previous != node; node = search->visits[node].previous)
        sum += search->visits[node].link_length;
    return sum;
}

/* Answers, with one search, all pairs in the group of `source` as their START or GOAL. */
static void answer_group(graph_search *search, const pair_batch *pairs, int end, int64_t source)
{
    const size_t first = search->groups[source][end].first;
    const bool sums_again = end == GOAL && !search->graph->counts_hops;
    size_t count = 0;
    for (size_t i = first; i; i = pairs->next[i - 1])
        pairs->targets[count++] = pairs->ends[!end][i - 1];
    /* Moves are always searched from the goal. The moves from all nodes then form one tree, so an
     * agent that follows them cannot loop. */
    if (pairs->wants_moves || sums_again)
        run_dijkstra(search, pairs->wants_moves ? AGAINST_LINKS : EITHER_WAY, source,
                     pairs->targets, count);
    else
        search_distances(search, source, pairs->targets, count, pairs->target_distances);
    for (size_t i = first, k = 0; i; i = pairs->next[i - 1], k++) {
        const int64_t node = pairs->targets[k];
        if (pairs->wants_moves)
            pairs->moves[i - 1] =
                isfinite(found_distance(search, node)) ? search->visits[node].previous : -1;
        else
            pairs->distances[i - 1] =
                sums_again ? distance_toward_source(search, node) : pairs->target_distances[k];
    }
}

/* Groups the pending pairs, and answers each group. A pair joins the group of whichever of its two
 * ends is shared by more pairs. */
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
        if (!answer_without_search(search, pairs, i))
            buffer_append(&pairs->pending, &i, sizeof i);
    }
    const size_t pending = BUFFER_COUNT(&pairs->pending, size_t);
    if (pending == 0)
        return buffer_status(&pairs->pending, error);
    pairs->next = calloc(pairs->count, sizeof *pairs->next);
    pairs->targets = calloc(pending, sizeof *pairs->targets);
    pairs->target_distances = calloc(pending, sizeof *pairs->target_distances);
    const bool ready =
        !pairs->pending.failed && pairs->next && pairs->targets && pairs->target_distances;
    if (ready)
        answer_pending(search, pairs);
    buffer_free(&pairs->pending);
    free(pairs->next);
    free(pairs->targets);
    free(pairs->target_distances);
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
