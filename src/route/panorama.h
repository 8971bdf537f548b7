/* What an agent sees from a node of one of Matterport3D's graphs. The values are those of
 * MatterSim, the simulator that R2R's agents are trained in. docs/reference/panoramas.md has the
 * rules.
 *
 * Angles are in radians. A heading of 0 faces +y, and pi / 2 faces +x. */
#ifndef ROUTE_PANORAMA_H
#define ROUTE_PANORAMA_H

#include <navpack/graph.h>

#include "route/graph.h"

/* A panorama has 36 views: three rings of 12, from the lowest ring to the highest. */
enum { VIEWS_IN_RING = 12, PANORAMA_VIEWS = 3 * VIEWS_IN_RING };

typedef struct camera {
    double heading, elevation;
} camera;

/* Reduces a finite heading to the range from 0 to 2 pi. */
double panorama_wrap_heading(double heading);

/* Returns the view that is nearest to a finite direction. */
int panorama_nearest_view(camera direction);

/* Returns the direction of a view's centre. */
camera panorama_view_direction(int view);

/* A neighbour as a camera sees it. The angles are relative to the camera's. */
typedef struct sighting {
    int64_t node;
    double heading, elevation;
    double distance; /* in metres */
} sighting;

/* Finds the neighbours of `node` that lie within a horizontal field of view, or all of them if
 * `field_of_view` is NaN. Writes them to `out`, starting with the one nearest to the centre of the
 * picture, and returns their number. `out` needs room for all of the node's neighbours. */
size_t panorama_look(const nav_graph *graph, int64_t node, camera from, double field_of_view,
                     sighting *out);

/* Lists a node's candidates as navpack_graph_candidates describes, and returns their number. `out`
 * and `scratch` need room for all of the node's neighbours. */
size_t panorama_candidates(const nav_graph *graph, int64_t node, sighting *scratch,
                           navpack_candidate *out);

#endif
