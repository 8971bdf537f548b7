/* Implements navpack/graph.h, the public interface to a pack's graph. */
#include "pack/graph_handle.h"

#include <inttypes.h>
#include <stdlib.h>

#include "pack/graph_file.h"
#include "pack/pack.h"
#include "route/panorama.h"

static navpack_status load(navpack_graph *graph, const navpack_pack *const *packs, size_t count,
                           navpack_error *error)
{
    const manifest *manifests[LIMIT_MIX_PARTS];
    if (count < 1 || count > LIMIT_MIX_PARTS)
        return FAIL_USAGE(error, "a mix has 1 to %d parts, not %zu", LIMIT_MIX_PARTS, count);
    graph->has_panoramas = true;
    for (size_t i = 0; i < count; i++) {
        manifests[i] = packs[i]->manifest;
        graph->has_panoramas &= manifests[i]->settings.has_panoramas;
    }
    TRY(graph_file_read_union(manifests, count, &graph->net, error));
    for (int64_t node = 0; node < navpack_graph_size(graph); node++)
        graph->max_degree = MAX(graph->max_degree, graph_degree(&graph->net, node));
    return (graph->search = search_new(&graph->net)) ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status navpack_graph_open_mix(navpack_graph **graph, const navpack_pack *const *packs,
                                      size_t count, navpack_error *error)
{
    navpack_graph *opened = calloc(1, sizeof *opened);
    const navpack_status status = opened ? load(opened, packs, count, error) : FAIL_MEMORY(error);
    if (status != NAVPACK_OK)
        navpack_graph_close(opened);
    *graph = status == NAVPACK_OK ? opened : NULL;
    return status;
}

navpack_status navpack_graph_open(navpack_graph **graph, const navpack_pack *pack,
                                  navpack_error *error)
{
    return navpack_graph_open_mix(graph, &pack, 1, error);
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

const char *navpack_graph_scan(const navpack_graph *graph, int64_t scan)
{
    return (uint64_t)scan < graph->net.scan_count ? graph->net.scans[scan] : NULL;
}

int64_t navpack_graph_scan_of(const navpack_graph *graph, int64_t node)
{
    return (uint64_t)node < graph->net.node_count ? graph_scan_of(&graph->net, node) : -1;
}

int64_t navpack_graph_find(const navpack_graph *graph, const char *scan, const char *id)
{
    const int64_t number = graph_find_scan(&graph->net, scan);
    return number < 0 ? -1 : graph_find_node(&graph->net, number, id);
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
    return (int64_t)graph_degree(&graph->net, node);
}

int64_t navpack_graph_max_degree(const navpack_graph *graph)
{
    return (int64_t)graph->max_degree;
}

navpack_status graph_check_nodes(const nav_graph *graph, const int64_t *nodes, size_t count,
                                 navpack_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] < -1 || nodes[i] >= (int64_t)graph->node_count)
            return FAIL_USAGE(error, "there is no node %" PRId64 ": the graph has %zu", nodes[i],
                              graph->node_count);
    }
    return NAVPACK_OK;
}

navpack_status navpack_graph_candidates(const navpack_graph *graph, const int64_t *nodes,
                                        size_t count, navpack_candidate *out, navpack_error *error)
{
    if (!graph->has_panoramas)
        return FAIL_USAGE(error, "candidates are for R2R's family, whose nodes are Matterport3D's "
                                 "panoramas; for this graph, use a node's neighbors");
    TRY(graph_check_nodes(&graph->net, nodes, count, error));
    sighting *scratch = calloc(graph->max_degree + 1, sizeof *scratch);
    if (!scratch)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++, out += graph->max_degree) {
        size_t filled = nodes[i] < 0 ? 0 : panorama_candidates(&graph->net, nodes[i], scratch, out);
        while (filled < graph->max_degree)
            out[filled++] = (navpack_candidate){.node = -1};
    }
    free(scratch);
    return NAVPACK_OK;
}

navpack_status navpack_graph_distances(navpack_graph *graph, const int64_t *from, const int64_t *to,
                                       size_t count, double *out, navpack_error *error)
{
    TRY(graph_check_nodes(&graph->net, from, count, error));
    TRY(graph_check_nodes(&graph->net, to, count, error));
    return search_pair_distances(graph->search, from, to, count, out, error);
}

navpack_status navpack_graph_next_nodes(navpack_graph *graph, const int64_t *from,
                                        const int64_t *goals, size_t count, int64_t *out,
                                        navpack_error *error)
{
    TRY(graph_check_nodes(&graph->net, from, count, error));
    TRY(graph_check_nodes(&graph->net, goals, count, error));
    return search_next_nodes(graph->search, from, goals, count, out, error);
}
