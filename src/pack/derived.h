/* Computes the fields that a pack of format version 3 does not store: a sample's words from its
 * instruction, and with --no-maps its points from its nodes. The values are exactly those that a
 * build would have stored. */
#ifndef PACK_DERIVED_H
#define PACK_DERIVED_H

#include "pack/cursor.h"
#include "route/graph.h"

/* Sets the cells of the current sample's derived fields that are `wanted`, as cursor_cell would.
 * `graph` must be the pack's, if its FIELD_PATH is derived. */
MUST_USE navpack_status derived_read(cursor *position, const nav_graph *graph, const bool *wanted,
                                     arena *memory, span *cells, navpack_error *error);

#endif
