/** @file
 * A feature table holds one array for each viewpoint, such as the (36, 768) features of its
 * panorama. Python's navpack.convert.features makes one. Part of libnavpack-reader. */
#ifndef NAVPACK_FEATURES_H
#define NAVPACK_FEATURES_H

#include <navpack/graph.h>
#include <navpack/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Threads may share a table, and so may a forked child. It owns the memory that it returns. It
 * keeps its file open, so it reads the same rows even after the folder has got a new table. */
typedef struct navpack_features navpack_features;

/** Opens the table in the folder `path`, without reading its rows. On failure `*table` is NULL. */
NAVPACK_API navpack_status navpack_features_open(navpack_features **table, const char *path,
                                                 navpack_error *error);

/** Accepts NULL. */
NAVPACK_API void navpack_features_close(navpack_features *table);

/** Describes all rows as one tensor, whose `data` is NULL. `shape[0]` is the number of rows, and
 * the rest is the shape of one row. */
NAVPACK_API const navpack_tensor *navpack_features_form(const navpack_features *table);

/** The key of a row, such as "SCAN_VIEWPOINT", or NULL if there is no such row. */
NAVPACK_API const char *navpack_features_key(const navpack_features *table, int64_t row);

/** The row that has this key, or -1 if there is none. */
NAVPACK_API int64_t navpack_features_find(const navpack_features *table, const char *key);

/** Copies `count` rows to `out`, one after another. The row -1 gives zeros. A row that is damaged
 * gives NAVPACK_ERROR_DATA. */
NAVPACK_API navpack_status navpack_features_read(navpack_features *table, const int64_t *rows,
                                                 size_t count, void *out, navpack_error *error);

/** As navpack_features_read, for nodes of a graph. A node's key is "SCAN_ID". In a graph of one
 * scan, it may also be the id alone. The node -1 gives zeros, and a node that the table lacks gives
 * NAVPACK_ERROR_DATA. */
NAVPACK_API navpack_status navpack_features_read_nodes(navpack_features *table,
                                                       const navpack_graph *graph,
                                                       const int64_t *nodes, size_t count,
                                                       void *out, navpack_error *error);

#ifdef __cplusplus
}
#endif

#endif
