/* Reads Touchdown's graph of panoramas from nodes.txt and links.txt. */
#ifndef SOURCE_STREETS_STREET_GRAPH_H
#define SOURCE_STREETS_STREET_GRAPH_H

#include "source/routes/corpus.h"

/* The whole graph is one scan, with this name. */
#define STREET_SCAN "streets"

/* Converts longitude and latitude to metres east and north of the graph's centre, on the plane that
 * touches the Earth there. Across a city, the error is about one part in a thousand. */
typedef struct projection {
    double longitude, latitude; /* of the centre, in degrees */
} projection;

void projection_apply(const projection *centre, double longitude, double latitude, double out[2]);

/* Reads the graph into the corpus's route_corpus, and sets `out` to the projection that was used
 * for its nodes. */
MUST_USE navpack_status street_graph_read(source *corpus, projection *out, navpack_error *error);

#endif
