/* The graph of panoramas: nodes.txt and links.txt. */
#ifndef SOURCE_STREETS_STREET_GRAPH_H
#define SOURCE_STREETS_STREET_GRAPH_H

#include "source/routes/corpus.h"

/* It is one scan, which has this name. */
#define STREET_SCAN "streets"

/* Longitude and latitude to metres east and north of the graph's middle, on the plane that touches
 * the Earth there. Over a city that is true to a part in a thousand. */
typedef struct projection {
    double longitude, latitude;
} projection;

void projection_apply(const projection *around, double longitude, double latitude, double out[2]);

/* Makes it the corpus's graph. */
MUST_USE navpack_status street_graph_read(source *corpus, projection *out, navpack_error *error);

#endif
