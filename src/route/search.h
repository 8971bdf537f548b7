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

/* The first move of a shortest way along the links; the goal, at the goal; -1 if there is no way.
 */
int64_t search_next_node(graph_search *search, int64_t from, int64_t goal);

#endif
