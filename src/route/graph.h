/* The places that an agent can be, and the moves between them: a graph for each scan, as one. */
#ifndef ROUTE_GRAPH_H
#define ROUTE_GRAPH_H

#include "base/arena.h"
#include "base/error.h"
#include "base/hash_map.h"

/* No coordinate is larger, so that sums of lengths stay finite. */
#define GRAPH_FARTHEST 1e12

typedef struct graph_link {
    int64_t from, to;
} graph_link;

/* A graph as a pack keeps it. Nodes are numbered scan by scan. */
typedef struct graph_tables {
    span ids;         /* of the nodes, as text/words.h has them */
    span scans;       /* their names, likewise */
    span scan_starts; /* int64: each scan's first node, and then the count of nodes */
    span positions;   /* three doubles a node, in the corpus's own axes */
    span points;      /* two doubles a node: metres on the floor */
    span links;       /* of graph_link, each within a scan */
    bool counts_hops; /* else a link's length is the distance between its positions */
} graph_tables;

/* Node n's are from starts[n] up to starts[n + 1]. */
typedef struct adjacency {
    const size_t *starts;
    const int64_t *nodes;
    const double *lengths;
} adjacency;

typedef enum graph_direction { ALONG_LINKS, AGAINST_LINKS, EITHER_WAY, DIRECTIONS } graph_direction;

/* Immutable once made. A zeroed graph has no nodes. */
typedef struct nav_graph {
    size_t node_count, scan_count;
    const char **ids, **scans;
    const int64_t *scan_starts;
    const double (*positions)[3];
    const double (*points)[2];
    bool counts_hops;
    adjacency next[DIRECTIONS];
    hash_map places;
    arena memory;
} nav_graph;

/* Checks and copies the tables. `out` must be freed whether or not this succeeds. */
MUST_USE navpack_status graph_make(nav_graph *out, const graph_tables *tables,
                                   navpack_error *error);
void graph_free(nav_graph *net);

/* These two give -1 if there is none. */
int64_t graph_find_scan(const nav_graph *net, const char *name);
int64_t graph_find_node(const nav_graph *net, int64_t scan, const char *id);

int64_t graph_scan_of(const nav_graph *net, int64_t node);

/* The length of the link from one node to another, or -1 if there is none. */
double graph_link_length(const nav_graph *net, int64_t from, int64_t to);

#endif
