#include "dataset/tile_cache.h"

#include <stdlib.h>

#include "base/hash_map.h"
#include "os/pages.h"
#include "os/thread.h"

/* ENTRY_OVERHEAD is the memory that a tile takes in the hash map. MAX_AT_ONCE tiles are looked up
 * each time that the lock is taken. */
enum { ENTRY_OVERHEAD = 64, MAX_AT_ONCE = 16 };

struct tile_cache {
    uint8_t *store;
    size_t capacity;

    mutex lock; /* guards the following members */
    cache_budget budget;
    size_t used;    /* bytes of `store` */
    hash_map slots; /* a tile's offset in `store`, counted in cache lines, plus 1 */
};

typedef struct tile_key {
    digest name;
    /* width, height and channels, so that a damaged cell cannot read past a tile */
    int64_t form[3];
    uint64_t number;
} tile_key;

tile_cache *tile_cache_new(cache_budget budget)
{
    tile_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->budget = budget;
    cache->capacity = MIN(budget.limit, (uint64_t)INT32_MAX * CACHE_LINE);
    /* A system that limits address space may refuse memory even before it is used, so try smaller
     * sizes. */
    while (cache->capacity > 0 && !(cache->store = pages_alloc(cache->capacity)))
        cache->capacity /= 2;
    mutex_init(&cache->lock);
    return cache;
}

void tile_cache_free(tile_cache *cache)
{
    if (!cache)
        return;
    pages_release(cache->store, cache->capacity);
    cache_budget_release(&cache->budget);
    mutex_destroy(&cache->lock);
    hash_map_free(&cache->slots);
    free(cache);
}

static tile_key key_of(const tiled *raster, tile_run run)
{
    const image *shape = &raster->shape;
    return (tile_key){
        raster->name, {shape->width, shape->height, shape->channels}, tile_run_number(raster, run)};
}

/* Sets `found[i]` to the pixels of each tile of the run, or to NULL if the tile is not cached. */
static void find(const tile_source *from, tile_run run, uint8_t **found)
{
    tile_cache *cache = from->cache;
    tile_key key = key_of(&from->raster, run);
    mutex_lock(&cache->lock);
    for (int i = 0; i < run.count; i++, key.number++) {
        const uint32_t slot = hash_map_get(&cache->slots, &key, sizeof key);
        found[i] = slot ? cache->store + (slot - 1) * CACHE_LINE : NULL;
    }
    mutex_unlock(&cache->lock);
}

static void keep(const tile_source *from, tile_run tile, const uint8_t *pixels, size_t bytes)
{
    tile_cache *cache = from->cache;
    const tile_key key = key_of(&from->raster, tile);
    mutex_lock(&cache->lock);
    const size_t padded = ROUND_UP(bytes, CACHE_LINE), end = cache->used + padded;
    const bool fits = end <= cache->capacity && !hash_map_get(&cache->slots, &key, sizeof key) &&
                      cache_budget_take(&cache->budget, padded + ENTRY_OVERHEAD);
    uint32_t *slot = fits ? hash_map_put(&cache->slots, &key, sizeof key) : NULL;
    if (slot) {
        memcpy(cache->store + cache->used, pixels, bytes);
        *slot = (uint32_t)(cache->used / CACHE_LINE) + 1;
        cache->used = end;
    }
    mutex_unlock(&cache->lock);
}

/* Copies the part of a tile that `out` covers. Returns the tile's size in bytes. */
static size_t copy_tile(const tile_source *from, tile_run tile, uint8_t *pixels, const region *out)
{
    const region whole =
        region_packed(tile_run_area(&from->raster, tile), pixels, from->raster.shape.channels);
    region_copy(out, &whole);
    return region_bytes(&whole);
}

static navpack_status load_run(const tile_source *from, tile_run run, const region *out,
                               buffer *scratch, navpack_error *error)
{
    buffer_clear(scratch);
    uint8_t *pixels = buffer_extend(scratch, tile_run_bytes(&from->raster, run));
    if (!pixels)
        return FAIL_MEMORY(error);
    TRY(from->storage->read_tiles(from->storage, from->reader, &from->raster, run, pixels, error));
    for (int i = 0; i < run.count; i++) {
        const size_t bytes = copy_tile(from, tile_run_single(run, i), pixels, out);
        keep(from, tile_run_single(run, i), pixels, bytes);
        pixels += bytes;
    }
    return NAVPACK_OK;
}

static navpack_status copy_run(const tile_source *from, tile_run run, const region *out,
                               buffer *scratch, navpack_error *error)
{
    uint8_t *found[MAX_AT_ONCE];
    find(from, run, found);
    for (int i = 0; i < run.count;) {
        tile_run next = tile_run_single(run, i);
        while (!found[i] && i + next.count < run.count && !found[i + next.count])
            next.count++;
        if (found[i])
            copy_tile(from, next, found[i], out);
        else
            TRY(load_run(from, next, out, scratch, error));
        i += next.count;
    }
    return NAVPACK_OK;
}

static navpack_status read_tiles(const view_source *self, int level, const region *out,
                                 buffer *scratch, navpack_error *error)
{
    const area wanted = out->covers;
    const int end = DIVIDE_UP(wanted.right, TILE_SIDE);
    for (int row = wanted.top / TILE_SIDE; row * TILE_SIDE < wanted.bottom; row++) {
        for (int column = wanted.left / TILE_SIDE; column < end; column += MAX_AT_ONCE)
            TRY(copy_run((const tile_source *)self,
                         (tile_run){level, row, column, MIN(end - column, MAX_AT_ONCE)}, out,
                         scratch, error));
    }
    return NAVPACK_OK;
}

tile_source tile_source_of(tile_cache *cache, const storage *from, storage_reader *reader,
                           tiled raster)
{
    return (tile_source){{raster.shape, read_tiles}, cache, from, reader, raster};
}
