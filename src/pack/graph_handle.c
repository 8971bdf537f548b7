/* Implements navpack/graph.h, the public interface to a pack's graph. */
#include <inttypes.h>
#include <stdlib.h>

#include <navpack/graph.h>

#include "pack/graph_file.h"
#include "pack/pack.h"
#include "route/search.h"

struct navpack_graph {
    nav_graph net;
    graph_search *search;
};

navpack_status navpack_graph_open(navpack_graph **graph, const navpack_pack *pack,
                                  navpack_error *error)
{
    navpack_graph *opened = calloc(1, sizeof *opened);
    navpack_status status =
        opened ? graph_file_read(pack->manifest, &opened->net, error) : FAIL_MEMORY(error);
    if (status == NAVPACK_OK && !(opened->search = search_new(&opened->net)))
        status = FAIL_MEMORY(error);
    if (status != NAVPACK_OK)
        navpack_graph_close(opened);
    *graph = status == NAVPACK_OK ? opened : NULL;
    return status;
}

void navpack_graph_close(navpack_graph *graph)
{
    if (!graph)
        return;
    search_free(graph->search);
    graph_free(&graph->net);
    free(graph);
}

int64_t navpack_graph_size(const navpack_graph *graph)
{
    return (int64_t)graph->net.node_count;
}

const char *navpack_graph_node(const navpack_graph *graph, int64_t node)
{
    return (uint64_t)node < graph->net.node_count ? graph->net.ids[node] : NULL;
}

const double *navpack_graph_positions(const navpack_graph *graph)
{
    return *graph->net.positions;
}

const double *navpack_graph_points(const navpack_graph *graph)
{
    return *graph->net.points;
}

int64_t navpack_graph_neighbors(const navpack_graph *graph, int64_t node, const int64_t **neighbors)
{
    const adjacency *links = &graph->net.next[ALONG_LINKS];
    *neighbors = NULL;
    if ((uint64_t)node >= graph->net.node_count)
        return -1;
    *neighbors = links->nodes + links->starts[node];
    return (int64_t)(links->starts[node + 1] - links->starts[node]);
}

/* Accepts -1 as well as real nodes, because batches pad their lists of nodes with it. */
static navpack_status check_nodes(const navpack_graph *graph, const int64_t *nodes, size_t count,
                                  navpack_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] < -1 || nodes[i] >= navpack_graph_size(graph))
            return FAIL_USAGE(error, "there is no node %" PRId64 ": the graph has %zu", nodes[i],
                              graph->net.node_count);
    }
    return NAVPACK_OK;
}

navpack_status navpack_graph_distances(navpack_graph *graph, const int64_t *from, const int64_t *to,
                                       size_t count, double *out, navpack_error *error)
{
    TRY(check_nodes(graph, from, count, error));
    TRY(check_nodes(graph, to, count, error));
    return search_pair_distances(graph->search, from, to, count, out, error);
}

navpack_status navpack_graph_next_nodes(navpack_graph *graph, const int64_t *from,
                                        const int64_t *goals, size_t count, int64_t *out,
                                        navpack_error *error)
{
    TRY(check_nodes(graph, from, count, error));
    TRY(check_nodes(graph, goals, count, error));
    return search_next_nodes(graph->search, from, goals, count, out, error);
}
