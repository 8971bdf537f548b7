/* Assembles a graph piece by piece: from a corpus's files, or from other graphs. */
#ifndef ROUTE_GRAPH_DRAFT_H
#define ROUTE_GRAPH_DRAFT_H

#include "route/graph.h"

/* It starts zeroed. The members are those of graph_tables, except that `scan_starts` lacks its last
 * item, the number of nodes. */
typedef struct graph_draft {
    string_list ids, scans;
    buffer scan_starts, positions, points, links;
    bool counts_hops;
} graph_draft;

/* Starts a scan, to which the nodes that are added next belong. Returns its first node's index. */
int64_t graph_draft_begin_scan(graph_draft *draft, const char *name);

/* Completes the draft, and points `out` at its tables. Nothing may be added afterwards. */
MUST_USE navpack_status graph_draft_finish(graph_draft *draft, graph_tables *out,
                                           navpack_error *error);

void graph_draft_free(graph_draft *draft);

/* Adds the scans of `other` that `graph` lacks, after its own, so its nodes keep their indices. A
 * zeroed graph becomes a copy. Returns NAVPACK_ERROR_USAGE if the two differ in a scan that both
 * have. */
MUST_USE navpack_status graph_extend(nav_graph *graph, const nav_graph *other,
                                     navpack_error *error);

/* Returns the index in `whole` of each node of `part`, whose scans `whole` must have. Returns NULL
 * if memory runs out. */
int64_t *graph_indices_in(const nav_graph *whole, const nav_graph *part, arena *memory);

/* Adds all of a graph's scans to a draft. */
void graph_draft_add(graph_draft *draft, const nav_graph *graph);

#endif
