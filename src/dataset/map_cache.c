#include "dataset/map_cache.h"

#include <stdlib.h>

#include "base/hash_map.h"
#include "os/pages.h"
#include "os/thread.h"
#include "raster/pixels.h"

/* What a kept map costs beside its pixels: its entry, and its places in the list and the index. */
enum { ENTRY_OVERHEAD = 128 };

typedef struct map_entry {
    digest name;
    uint8_t *pixels;
    enum { MAP_EMPTY, MAP_LOADING, MAP_READY } state;
    bool kept;
    /* The rest is for a map that is not kept. */
    size_t borrowers;
    struct map_entry *next;
} map_entry;

struct map_cache {
    size_t stride;   /* from one kept map to the next */
    size_t capacity; /* in maps */
    uint8_t *store;

    mutex lock; /* of the rest, and of all entries but their pixels */
    condition loaded;
    buffer kept;    /* of map_entry *, in the order of `store` */
    hash_map slots; /* a name's place in `kept`, plus 1 */
    map_entry *borrowed;
    map_entry *idle; /* the last returned first, since that may still be in a processor's cache */
    arena entries;
};

static size_t store_bytes(const map_cache *cache)
{
    return cache->capacity * cache->stride + PIXELS_SLACK;
}

map_cache *map_cache_new(const dataset *samples, uint64_t bytes)
{
    const image shape = settings_map_shape(samples->settings);
    map_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->stride = ROUND_UP(image_bytes(&shape), CACHE_LINE);
    /* Beside a map of a usual size the overhead is nothing, and `bytes` may be an exact multiple.
     */
    const size_t cost = cache->stride + (cache->stride < 64 * KIB ? ENTRY_OVERHEAD : 0);
    cache->capacity = MIN(MIN(bytes / cost, samples->length), INT32_MAX);
    /* A system that limits address space may refuse even memory that is not used yet. */
    while (cache->capacity > 0 && !(cache->store = pages_alloc(store_bytes(cache))))
        cache->capacity /= 2;
    mutex_init(&cache->lock);
    condition_init(&cache->loaded);
    return cache;
}

void map_cache_free(map_cache *cache)
{
    if (!cache)
        return;
    assert(!cache->borrowed);
    for (const map_entry *entry = cache->idle; entry; entry = entry->next)
        pages_release(entry->pixels, cache->stride + PIXELS_SLACK);
    pages_release(cache->store, store_bytes(cache));
    condition_destroy(&cache->loaded);
    mutex_destroy(&cache->lock);
    buffer_free(&cache->kept);
    hash_map_free(&cache->slots);
    arena_free(&cache->entries);
    free(cache);
}

/* From here down to map_cache_borrow, the lock is held. */

static map_entry *find(const map_cache *cache, digest name)
{
    const uint32_t slot = hash_map_get(&cache->slots, &name, sizeof name);
    if (slot)
        return BUFFER_ITEMS(&cache->kept, map_entry *)[slot - 1];
    map_entry *entry = cache->borrowed;
    while (entry && memcmp(&entry->name, &name, sizeof name) != 0)
        entry = entry->next;
    return entry;
}

/* NULL if the cache is full. */
static map_entry *add_kept(map_cache *cache, digest name)
{
    const size_t count = BUFFER_COUNT(&cache->kept, map_entry *);
    map_entry *entry = count < cache->capacity && !cache->kept.failed
                           ? ARENA_NEW(&cache->entries, map_entry, 1)
                           : NULL;
    uint32_t *slot = entry ? hash_map_put(&cache->slots, &name, sizeof name) : NULL;
    map_entry **listed = slot ? buffer_extend(&cache->kept, sizeof(map_entry *)) : NULL;
    if (!listed)
        return NULL;
    *entry =
        (map_entry){.name = name, .pixels = cache->store + count * cache->stride, .kept = true};
    *slot = (uint32_t)count + 1;
    return *listed = entry;
}

/* NULL if memory runs out. */
static map_entry *add_borrowed(map_cache *cache, digest name)
{
    map_entry *entry = cache->idle;
    if (entry)
        cache->idle = entry->next;
    else if ((entry = ARENA_NEW(&cache->entries, map_entry, 1)))
        entry->pixels = pages_alloc(cache->stride + PIXELS_SLACK);
    if (!entry || !entry->pixels)
        return NULL;
    *entry = (map_entry){.name = name, .pixels = entry->pixels, .next = cache->borrowed};
    return cache->borrowed = entry;
}

static void drop_borrower(map_cache *cache, map_entry *entry)
{
    if (entry->kept || --entry->borrowers > 0)
        return;
    map_entry **link = &cache->borrowed;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    entry->next = cache->idle;
    cache->idle = entry;
}

/* A map that fails its check stays empty, so whoever wants it next gets the error too. */
static navpack_status fill(map_cache *cache, map_entry *entry, const map_request *request,
                           navpack_error *error)
{
    while (entry->state == MAP_LOADING)
        condition_wait(&cache->loaded, &cache->lock);
    if (entry->state == MAP_READY)
        return NAVPACK_OK;
    entry->state = MAP_LOADING;
    mutex_unlock(&cache->lock);
    const navpack_status status = dataset_read_map(request->cursor, request->sample,
                                                   (pixel_target){entry->pixels, NULL}, error);
    mutex_lock(&cache->lock);
    entry->state = status == NAVPACK_OK ? MAP_READY : MAP_EMPTY;
    condition_wake_all(&cache->loaded);
    return status;
}

static navpack_status lend(map_cache *cache, map_entry *entry, const map_request *request,
                           map_loan *out, navpack_error *error)
{
    entry->borrowers += !entry->kept;
    const navpack_status status = fill(cache, entry, request, error);
    if (status == NAVPACK_OK)
        *out = (map_loan){entry->pixels, entry->kept ? NULL : entry};
    else
        drop_borrower(cache, entry);
    return status;
}

navpack_status map_cache_borrow(map_cache *cache, const map_request *request, map_loan *out,
                                navpack_error *error)
{
    *out = (map_loan){0};
    mutex_lock(&cache->lock);
    map_entry *entry = find(cache, request->name);
    if (!entry)
        entry = add_kept(cache, request->name);
    if (!entry && !request->destination.pixels)
        entry = add_borrowed(cache, request->name);
    const navpack_status status = entry ? lend(cache, entry, request, out, error) : NAVPACK_OK;
    mutex_unlock(&cache->lock);
    if (entry)
        return status;
    if (!request->destination.pixels)
        return FAIL_MEMORY(error);
    out->pixels = request->destination.pixels;
    return dataset_read_map(request->cursor, request->sample, request->destination, error);
}

void map_cache_return(map_cache *cache, map_loan *loan)
{
    if (loan->entry) {
        mutex_lock(&cache->lock);
        drop_borrower(cache, loan->entry);
        mutex_unlock(&cache->lock);
    }
    *loan = (map_loan){0};
}
