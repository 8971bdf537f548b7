/* Defines navpack_graph, the public handle of a graph, for code inside the library. */
#ifndef PACK_GRAPH_HANDLE_H
#define PACK_GRAPH_HANDLE_H

#include <navpack/graph.h>

#include "route/search.h"

struct navpack_graph {
    nav_graph net;
    graph_search *search;
    size_t max_degree;
    bool has_panoramas;
};

/* Fails unless each of `nodes` is in the graph or is -1, with which batches pad their routes. */
MUST_USE navpack_status graph_check_nodes(const nav_graph *graph, const int64_t *nodes,
                                          size_t count, navpack_error *error);

#endif
