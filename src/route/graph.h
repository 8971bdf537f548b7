/* A navigation graph: the locations where an agent can be (nodes), and the moves between them
 * (links). A scan is one building or street area. All scans are held in one graph, and no link
 * joins two scans. */
#ifndef ROUTE_GRAPH_H
#define ROUTE_GRAPH_H

#include "base/arena.h"
#include "base/error.h"
#include "base/hash_map.h"
#include "text/string_list.h"

/* The largest magnitude allowed for a coordinate, which keeps sums of lengths finite. */
#define GRAPH_MAX_COORDINATE 1e12

typedef struct graph_link {
    int64_t from, to;
} graph_link;

/* A graph in the form that a pack stores. The nodes of each scan have consecutive indices. */
typedef struct graph_tables {
    string_list_view ids;   /* the nodes' ids */
    string_list_view scans; /* the scans' names */
    span scan_starts;       /* int64: each scan's first node, followed by the number of nodes */
    span positions;         /* three doubles for each node, in the corpus's own axes */
    span points;            /* two doubles for each node: its position on the floor, in metres */
    span links;             /* of graph_link, each within a scan */
    bool counts_hops;       /* if true, every link has length 1; otherwise, the distance it spans */
} graph_tables;

/* The nodes' neighbours, in compressed sparse row form. Node n's neighbours, and the lengths of the
 * links to them, are at indices starts[n] to starts[n + 1] - 1 of `nodes` and `lengths`. */
typedef struct adjacency {
    const size_t *starts;
    const int64_t *nodes;
    const double *lengths;
} adjacency;

/* Links are directed. A search can follow them forward, backward, or both. */
typedef enum graph_direction { ALONG_LINKS, AGAINST_LINKS, EITHER_WAY, DIRECTIONS } graph_direction;

/* The members are as in graph_tables. A graph does not change after graph_make, so threads may
 * share it. A zeroed graph has no nodes. */
typedef struct nav_graph {
    size_t node_count, scan_count;
    const char **ids, **scans;
    const int64_t *scan_starts;
    const double (*positions)[3];
    const double (*points)[2];
    bool counts_hops;
    adjacency next[DIRECTIONS];
    hash_map name_slots; /* maps the name of a node or scan to its index + 1 */
    arena memory;
} nav_graph;

/* Checks the tables and builds a graph from copies of them. Call graph_free even if this fails. */
MUST_USE navpack_status graph_make(nav_graph *out, const graph_tables *tables,
                                   navpack_error *error);
void graph_free(nav_graph *graph);

/* These return the index of a scan, or of a node within the given scan, or -1 if there is none. */
int64_t graph_find_scan(const nav_graph *graph, const char *name);
int64_t graph_find_node(const nav_graph *graph, int64_t scan, const char *id);

/* Returns the index of the scan that contains `node`. */
int64_t graph_scan_of(const nav_graph *graph, int64_t node);

/* Returns the number of links that leave `node`. */
static inline size_t graph_degree(const nav_graph *graph, int64_t node)
{
    return graph->next[ALONG_LINKS].starts[node + 1] - graph->next[ALONG_LINKS].starts[node];
}

/* Returns the length of the link from one node to another, or -1 if there is no such link. */
double graph_link_length(const nav_graph *graph, int64_t from, int64_t to);

#endif
