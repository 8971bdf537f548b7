/* Shortest paths on a graph. A search stops as soon as it has reached all its targets, so no table
 * of all pairs is ever built for a large scan. For small scans, the distances from a node to all
 * others are cached, up to a memory limit. */
#ifndef ROUTE_SEARCH_H
#define ROUTE_SEARCH_H

#include "route/graph.h"

/* Scratch space and cached distances. Only one thread may use it at a time. */
typedef struct graph_search graph_search;

/* Returns NULL if memory runs out. The graph must outlive the search. */
graph_search *search_new(const nav_graph *graph);

/* Accepts NULL. */
void search_free(graph_search *search);

/* Computes the distance from `from` to each of the `count` nodes in `to`, following links in either
 * direction. The distance to an unreachable node is infinity. */
void search_distances(graph_search *search, int64_t from, const int64_t *to, size_t count,
                      double *out);

/* The next two functions each handle `count` pairs of nodes. Pairs that share a node are answered
 * by one search, whatever their order. Either node of a pair may be -1, which is padding. */

/* Computes each pair's distance as search_distances does. A pair with padding gets NaN. */
MUST_USE navpack_status search_pair_distances(graph_search *search, const int64_t *from,
                                              const int64_t *to, size_t count, double *out,
                                              navpack_error *error);

/* Finds, for each pair, the next node on a shortest path to the goal, following links forward only.
 * The result is the goal itself if the pair is already there, and -1 if there is no path or the
 * pair has padding. */
MUST_USE navpack_status search_next_nodes(graph_search *search, const int64_t *from,
                                          const int64_t *goals, size_t count, int64_t *out,
                                          navpack_error *error);

/* Returns the number of searches run so far, not counting those that fill the cache for small
 * scans. */
uint64_t search_count(const graph_search *search);

#endif
