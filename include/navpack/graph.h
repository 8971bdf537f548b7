/** @file
 * The navigation graph of a pack whose routes run over nodes, as R2R's and Touchdown's do. A node
 * is identified by its index in the list of all nodes, which is also what "path_nodes" holds. Part
 * of libnavpack-reader. */
#ifndef NAVPACK_GRAPH_H
#define NAVPACK_GRAPH_H

#include <navpack/pack.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Only one thread may use a graph at a time. It owns the memory that it returns, and it may
 * outlive its pack. */
typedef struct navpack_graph navpack_graph;

/** NAVPACK_ERROR_USAGE if the pack has no graph. On failure `*graph` is NULL. */
NAVPACK_API navpack_status navpack_graph_open(navpack_graph **graph, const navpack_pack *pack,
                                              navpack_error *error);

/** Opens the union of the graphs of `count` packs, in which a mix of those packs counts its
 * "path_nodes". The first pack's nodes keep their indices, and each later pack adds the scans that
 * are new. Two different graphs under one scan name are NAVPACK_ERROR_USAGE. */
NAVPACK_API navpack_status navpack_graph_open_mix(navpack_graph **graph,
                                                  const navpack_pack *const *packs, size_t count,
                                                  navpack_error *error);

/** Accepts NULL. */
NAVPACK_API void navpack_graph_close(navpack_graph *graph);

/** The number of nodes. */
NAVPACK_API int64_t navpack_graph_size(const navpack_graph *graph);

/** A node's id in the corpus, or NULL if there is no such node. */
NAVPACK_API const char *navpack_graph_node(const navpack_graph *graph, int64_t node);

/** The name of scan number `scan`, or NULL if there is no such scan. A scan is one building, or the
 * whole of a graph of streets. */
NAVPACK_API const char *navpack_graph_scan(const navpack_graph *graph, int64_t scan);

/** The number of the scan that a node is in, or -1 if there is no such node. */
NAVPACK_API int64_t navpack_graph_scan_of(const navpack_graph *graph, int64_t node);

/** The node that has this id in the scan of this name, or -1 if there is none. */
NAVPACK_API int64_t navpack_graph_find(const navpack_graph *graph, const char *scan,
                                       const char *id);

/** Returns three numbers for each node: its position in the corpus's own axes, as in
 * "path_world". */
NAVPACK_API const double *navpack_graph_positions(const navpack_graph *graph);

/** Returns two numbers for each node: its position on the floor, in metres. These are the
 * coordinates that navpack_reader_take takes and navpack_batch_to_world returns. */
NAVPACK_API const double *navpack_graph_points(const navpack_graph *graph);

/** Points `*neighbors` at the nodes that this node links to, and returns how many there are.
 * Returns -1 if there is no such node. */
NAVPACK_API int64_t navpack_graph_neighbors(const navpack_graph *graph, int64_t node,
                                            const int64_t **neighbors);

/** The largest number of neighbours that any node has. */
NAVPACK_API int64_t navpack_graph_max_degree(const navpack_graph *graph);

/** A move that an agent can make, as it appears in the panorama of the agent's node. The angles are
 * in radians, and do not depend on where the agent faces. */
typedef struct navpack_candidate {
    int64_t node;     /**< where the move leads, or -1 for padding */
    int64_t view;     /**< which of the panorama's 36 views has it nearest to its centre */
    double heading;   /**< 0 faces +y, and pi / 2 faces +x; from -pi / 12 to 2 pi - pi / 12 */
    double elevation; /**< above the horizon */
    double distance;  /**< in metres */
} navpack_candidate;

/** Writes navpack_graph_max_degree candidates for each of `count` nodes. Their order and values are
 * those that agents get by turning through MatterSim's 36 views. The rest of a node's list is
 * padding, with the node -1 and zeros, and so is all of the list of the node -1. Returns
 * NAVPACK_ERROR_USAGE unless the pack is of R2R's family. */
NAVPACK_API navpack_status navpack_graph_candidates(const navpack_graph *graph,
                                                    const int64_t *nodes, size_t count,
                                                    navpack_candidate *out, navpack_error *error);

/** Writes the shortest distance for each of `count` pairs of nodes, as the scorer measures it: in
 * metres indoors and in hops on streets, following links in either direction. It is infinite if
 * there is no path, and NaN if either node is the padding value, -1. */
NAVPACK_API navpack_status navpack_graph_distances(navpack_graph *graph, const int64_t *from,
                                                   const int64_t *to, size_t count, double *out,
                                                   navpack_error *error);

/** Writes, for each pair, the next node on a shortest path to the goal: the move that a teacher
 * would make. At the goal, it is the goal itself. It is -1 if there is no path, or if either node
 * is -1. */
NAVPACK_API navpack_status navpack_graph_next_nodes(navpack_graph *graph, const int64_t *from,
                                                    const int64_t *goals, size_t count,
                                                    int64_t *out, navpack_error *error);

#ifdef __cplusplus
}
#endif

#endif
