/* Reads Matterport3D's navigation graphs, which are one SCAN_connectivity.json for each
 * building. */
#ifndef SOURCE_ROUTES_CONNECTIVITY_H
#define SOURCE_ROUTES_CONNECTIVITY_H

#include "source/routes/corpus.h"

typedef enum scan_axes {
    AXES_MATTERPORT, /* z is up, and the floor is (x, y) */
    AXES_HABITAT,    /* y is up, and the floor is (x, z), which is Matterport's (x, -y) */
} scan_axes;

/* Sets the corpus's drawing style, and reads the graphs of all scans. They are looked for with
 * route_graph_folder, and then in the corpus's root. If there is no folder of graphs and the root
 * has none either, succeeds and leaves `graph_folder` NULL. */
MUST_USE navpack_status connectivity_read(source *corpus, scan_axes axes, navpack_error *error);

/* Reads one scan's file as MatterSim does, so a link leads only from the viewpoint that lists it.
 * `node_indices` gets an int64_t for each viewpoint of the file: its node, or -1 if it is excluded.
 * Free both results, even if this fails. */
MUST_USE navpack_status connectivity_read_scan(const char *path, nav_graph *out,
                                               buffer *node_indices, navpack_error *error);

#endif
