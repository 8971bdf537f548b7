/* graph.safetensors: a pack's graph. */
#ifndef PACK_GRAPH_FILE_H
#define PACK_GRAPH_FILE_H

#include "base/buffer.h"
#include "pack/manifest.h"
#include "route/graph.h"

/* Replaces `out` with the file. */
void graph_file_make(const graph_tables *tables, buffer *out);

/* In both, `out` must be freed whether or not this succeeds. */
MUST_USE navpack_status graph_file_parse(span file, nav_graph *out, navpack_error *error);

/* NAVPACK_ERROR_USAGE if the pack has no graph. */
MUST_USE navpack_status graph_file_read(const manifest *pack, nav_graph *out, navpack_error *error);

#endif
