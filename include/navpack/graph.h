/* The graph of a pack whose routes run over nodes, as R2R's and Touchdown's do. A node is a place
 * in its list of all nodes, as "path_nodes" has them. Part of libnavpack-reader. */
#ifndef NAVPACK_GRAPH_H
#define NAVPACK_GRAPH_H

#include <navpack/pack.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For one thread at a time. It owns what it returns, and may outlive its pack. */
typedef struct navpack_graph navpack_graph;

/* NAVPACK_ERROR_USAGE if the pack has no graph. On failure `*graph` is NULL. */
NAVPACK_API navpack_status navpack_graph_open(navpack_graph **graph, const navpack_pack *pack,
                                              navpack_error *error);

/* Accepts NULL. */
NAVPACK_API void navpack_graph_close(navpack_graph *graph);

/* The number of nodes. */
NAVPACK_API int64_t navpack_graph_size(const navpack_graph *graph);

/* A node's id in the corpus, or NULL if there is no such node. */
NAVPACK_API const char *navpack_graph_node(const navpack_graph *graph, int64_t node);

/* Three numbers a node, in the corpus's own axes, as "path_world" has them. */
NAVPACK_API const double *navpack_graph_positions(const navpack_graph *graph);

/* Two numbers a node: metres on the floor, as navpack_reader_take and navpack_batch_to_world have
 * them. */
NAVPACK_API const double *navpack_graph_points(const navpack_graph *graph);

/* Points `*neighbors` at the nodes that a node links to, and returns their number. -1 if there is
 * no such node. */
NAVPACK_API int64_t navpack_graph_neighbors(const navpack_graph *graph, int64_t node,
                                            const int64_t **neighbors);

/* For each of `count` pairs, the scorer's distance: metres indoors and hops on streets, either way
 * along links. It is infinite where there is no way, and NaN where either node is the padding, -1.
 */
NAVPACK_API navpack_status navpack_graph_distances(navpack_graph *graph, const int64_t *from,
                                                   const int64_t *to, size_t count, double *out,
                                                   navpack_error *error);

/* For each pair, the first move of a shortest way along the links: the teacher's move. It is the
 * goal at the goal, and -1 where there is no way or either node is -1. */
NAVPACK_API navpack_status navpack_graph_next_nodes(navpack_graph *graph, const int64_t *from,
                                                    const int64_t *goals, size_t count,
                                                    int64_t *out, navpack_error *error);

#ifdef __cplusplus
}
#endif

#endif
