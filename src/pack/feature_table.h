/* Opens and reads a feature table. docs/reference/format.md describes its one file: a safetensors
 * header of a fixed size, the rows, and then a tail with the rows' checksums, their keys and the
 * table's ID. */
#ifndef PACK_FEATURE_TABLE_H
#define PACK_FEATURE_TABLE_H

#include <navpack/features.h>

#include "base/checksum.h"
#include "os/file.h"
#include "os/mapping.h"
#include "pack/field.h"
#include "raster/pixels.h"
#include "route/graph.h"

#define FEATURE_FILE_NAME "features.safetensors"
#define FEATURE_FORMAT "navpack features"

/* The names of the file's tensors, in order. */
#define FEATURE_ROWS "rows"
#define FEATURE_CHECKSUMS "row_checksums"
#define FEATURE_KEYS "keys"
#define FEATURE_ID "id"

enum { FEATURE_FORMAT_VERSION = 1, FEATURE_HEADER_BYTES = 4096 };

struct navpack_features {
    const char *path; /* of the file, absolute */
    int fd;
    uint64_t file_bytes;
    digest id; /* the checksum of the header, the rows' checksums and the keys */
    navpack_tensor form;
    size_t row_count, row_bytes;
    const char **keys;
    hash_map row_slots; /* maps a key to its row + 1 */
    const uint64_t *checksums;

    mapping file; /* unused where mapping does not suit the file system */
    /* For each row, the stamp that the file had when the row last passed its checksum. */
    _Atomic uint64_t *verified;
    pixel_kernels kernels;
    arena memory;
};

/* Returns true if `folder` holds a feature table, which may be damaged, and no pack. */
bool feature_table_is_in(const char *folder);

/* Fails unless the table has a row for at least one node of the graph. */
MUST_USE navpack_status feature_table_check_graph(const navpack_features *table,
                                                  const nav_graph *graph, navpack_error *error);

/* As navpack_features_read_nodes, for nodes that are in the graph or are -1. With `streams`, it
 * writes past the processor's cache, which is faster for output that would not fit there. */
MUST_USE navpack_status feature_table_read_nodes(navpack_features *table, const nav_graph *graph,
                                                 const int64_t *nodes, size_t count, void *out,
                                                 bool streams, navpack_error *error);

/* Whether an output of this size is better written with `streams`. */
static inline bool feature_output_streams(size_t bytes)
{
    return bytes >= 8 * MIB;
}

#endif
