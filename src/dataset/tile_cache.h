/* Checked tiles of maps and layers, shared by a reader's threads. As the map cache does, it keeps
 * those that come first, and never evicts one. */
#ifndef DATASET_TILE_CACHE_H
#define DATASET_TILE_CACHE_H

#include "dataset/dataset.h"
#include "raster/view.h"

typedef struct tile_cache tile_cache;

/* Takes its memory only as it fills. NULL if memory runs out. */
tile_cache *tile_cache_new(uint64_t bytes);

/* Accepts NULL. */
void tile_cache_free(tile_cache *cache);

typedef struct tile_source {
    view_source base;
    tile_cache *cache;
    dataset_cursor *cursor;
    tiled raster;
} tile_source;

/* For views on the cursor's thread. */
tile_source tile_source_of(tile_cache *cache, dataset_cursor *cursor, tiled raster);

#endif
