/* A cache of checked tiles of maps and layers, shared by a reader's threads. It keeps the tiles
 * that are read first until it is full, and never evicts one. */
#ifndef DATASET_TILE_CACHE_H
#define DATASET_TILE_CACHE_H

#include "dataset/cache_budget.h"
#include "pack/storage.h"
#include "raster/view.h"

typedef struct tile_cache tile_cache;

/* The cache takes memory only as it fills. Returns NULL if memory runs out. */
tile_cache *tile_cache_new(cache_budget budget);

/* Accepts NULL. */
void tile_cache_free(tile_cache *cache);

typedef struct tile_source {
    view_source base;
    tile_cache *cache;
    const storage *storage;
    storage_reader *reader;
    tiled raster;
} tile_source;

/* Returns a source of pixels for views of one raster. Use it only on the reader's thread. */
tile_source tile_source_of(tile_cache *cache, const storage *from, storage_reader *reader,
                           tiled raster);

#endif
