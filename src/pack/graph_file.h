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

#endif
