/* Numbers a dataset's distinct maps from 0, in the order in which they are added. */
#ifndef DATASET_MAP_TABLE_H
#define DATASET_MAP_TABLE_H

#include "base/hash_map.h"
#include "dataset/dataset.h"

/* Zero it to start. */
typedef struct map_table {
    hash_map numbers; /* from a map's name to its number plus 1 */
    size_t count;
} map_table;

/* Adds a map unless the table has it. Returns its number, or -1 if memory runs out. */
int64_t map_table_add(map_table *table, digest name);

/* Returns the map's number, or -1 if the table lacks it. */
int64_t map_table_find(const map_table *table, digest name);

/* Adds the map of each sample, in order. A pack stores no such table, so this reads one cell of
 * every sample. If `first_samples` is not NULL, it gets a uint64_t for each map that is added: the
 * first sample with that map. */
MUST_USE navpack_status map_table_scan(map_table *table, dataset *samples, buffer *first_samples,
                                       navpack_error *error);

void map_table_free(map_table *table);

#endif
