/* Shortest ways on a graph. A search ends as soon as it has reached what was asked for, so nothing
 * is quadratic in the nodes; only small scans have whole rows of distances kept, up to a limit. */
#ifndef ROUTE_SEARCH_H
#define ROUTE_SEARCH_H

#include "route/graph.h"

/* For one thread. */
typedef struct graph_search graph_search;

/* The graph must outlive it. NULL if memory runs out. */
graph_search *search_new(const nav_graph *net);

/* Accepts NULL. */
void search_free(graph_search *search);

/* From one node to each of some others, either way along links. Infinity where there is no way. */
void search_distances(graph_search *search, int64_t from, const int64_t *to, size_t count,
                      double *out);

/* The next two answer `count` pairs of nodes. Pairs that share a node take one search, in whatever
 * order they come. Either node may be the padding, -1. */

/* As search_distances, and NaN for padding. */
MUST_USE navpack_status search_pair_distances(graph_search *search, const int64_t *from,
                                              const int64_t *to, size_t count, double *out,
                                              navpack_error *error);

/* The first move of a shortest way along the links; the goal, at the goal; -1 if there is no way.
 */
MUST_USE navpack_status search_next_nodes(graph_search *search, const int64_t *from,
                                          const int64_t *goals, size_t count, int64_t *out,
                                          navpack_error *error);

/* How many searches have run, not counting the rows that small scans keep. */
uint64_t search_count(const graph_search *search);

#endif
