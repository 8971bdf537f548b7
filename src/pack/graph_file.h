/* Writes and reads graph.safetensors, which holds a pack's navigation graph. */
#ifndef PACK_GRAPH_FILE_H
#define PACK_GRAPH_FILE_H

#include "base/buffer.h"
#include "pack/manifest.h"
#include "route/graph.h"

/* Replaces the contents of `out` with the file's bytes. */
void graph_file_make(const graph_tables *tables, buffer *out);

/* Builds a graph from the file's bytes. Call graph_free on `out` even if this fails. */
MUST_USE navpack_status graph_file_parse(span file, nav_graph *out, navpack_error *error);

/* Reads and verifies the pack's graph. Returns NAVPACK_ERROR_USAGE if the pack has none. Call
 * graph_free on `out` even if this fails. */
MUST_USE navpack_status graph_file_read(const manifest *pack, nav_graph *out, navpack_error *error);

/* Like graph_file_read, for the union of the graphs of one or more packs. See graph_extend. */
MUST_USE navpack_status graph_file_read_union(const manifest *const *packs, size_t count,
                                              nav_graph *out, navpack_error *error);

/* Returns true if two packs hold the same graph, or both hold none. */
bool graph_file_is_shared(const manifest *a, const manifest *b);

#endif
