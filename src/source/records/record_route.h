/* Reads a record's "route": the nodes and the scoring rule that pack.records() gives for a sample
 * of a published corpus. Only a build with --like or --base has the graph that it refers to. */
#ifndef SOURCE_RECORDS_RECORD_ROUTE_H
#define SOURCE_RECORDS_RECORD_ROUTE_H

#include "source/source.h"

/* Sets the sample's cells for the route, and checks that the route lies where `points` do. The
 * points are in the corpus's units, and are made exactly the route's. */
MUST_USE navpack_status record_route_read(const value *entry, const nav_graph *graph,
                                          buffer *points, arena *memory, sample *item,
                                          navpack_error *error);

#endif
