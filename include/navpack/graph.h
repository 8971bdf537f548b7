/* The navigation graph of a pack whose routes run over nodes, as R2R's and Touchdown's do. A node
 * is identified by its index in the list of all nodes, which is also what "path_nodes" holds. Part
 * of libnavpack-reader. */
#ifndef NAVPACK_GRAPH_H
#define NAVPACK_GRAPH_H

#include <navpack/pack.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Only one thread may use a graph at a time. It owns the memory that it returns, and it may outlive
 * its pack. */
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

/* Returns three numbers for each node: its position in the corpus's own axes, as in
 * "path_world". */
NAVPACK_API const double *navpack_graph_positions(const navpack_graph *graph);

/* Returns two numbers for each node: its position on the floor, in metres. These are the
 * coordinates that navpack_reader_take takes and navpack_batch_to_world returns. */
NAVPACK_API const double *navpack_graph_points(const navpack_graph *graph);

/* Points `*neighbors` at the nodes that this node links to, and returns how many there are. Returns
 * -1 if there is no such node. */
NAVPACK_API int64_t navpack_graph_neighbors(const navpack_graph *graph, int64_t node,
                                            const int64_t **neighbors);

/* Writes the shortest distance for each of `count` pairs of nodes, as the scorer measures it: in
 * metres indoors and in hops on streets, following links in either direction. It is infinite if
 * there is no path, and NaN if either node is the padding value, -1. */
NAVPACK_API navpack_status navpack_graph_distances(navpack_graph *graph, const int64_t *from,
                                                   const int64_t *to, size_t count, double *out,
                                                   navpack_error *error);

/* Writes, for each pair, the next node on a shortest path to the goal: the move that a teacher
 * would make. At the goal, it is the goal itself. It is -1 if there is no path, or if either node
 * is -1. */
NAVPACK_API navpack_status navpack_graph_next_nodes(navpack_graph *graph, const int64_t *from,
                                                    const int64_t *goals, size_t count,
                                                    int64_t *out, navpack_error *error);

#ifdef __cplusplus
}
#endif

#endif
