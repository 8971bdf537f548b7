#include "dataset/map_cache.h"

#include <stdlib.h>

#include "dataset/map_table.h"
#include "os/pages.h"
#include "os/resources.h"
#include "os/thread.h"
#include "pack/shared_map.h"

typedef struct map_entry {
    enum { MAP_UNLOADED, MAP_LOADING, MAP_SHARED, MAP_IN_MEMORY } state;
    uint8_t *pixels; /* its slot in the cache's store, its temporary buffer, or NULL */
    bool is_cached;  /* `pixels` is a slot in the store */
    size_t users;    /* of the temporary buffer */
    file_stamp verified;
    /* If the file changes, the mapping stays open, since other threads may be reading it. */
    shared_map shared;
} map_entry;

/* An unused temporary buffer starts with this. */
typedef struct spare_buffer {
    struct spare_buffer *next;
} spare_buffer;

struct map_cache {
    const dataset *samples;
    bool shares[LIMIT_MIX_PARTS];
    size_t stride;   /* bytes from one cached map to the next */
    size_t capacity; /* of the store, in maps */

    mutex lock; /* guards the following members, and the entries */
    condition loaded;
    map_table table;
    buffer entries; /* of map_entry *, by the map's number */
    cache_budget budget;
    uint8_t *store; /* allocated when the first map is cached */
    size_t cached_count;
    size_t may_share;    /* how many more maps */
    spare_buffer *spare; /* the one used last is first, since it may be in a processor's cache */
    arena memory;
};

/* A size that the user gives asks for maps in the reader's own memory. */
bool map_cache_shares(const dataset *part, const cache_budget *budget)
{
    return budget->is_shared && part->storage->pack && shared_map_suits(part->storage->pack);
}

map_cache *map_cache_new(const dataset *samples, cache_budget budget)
{
    const image shape = settings_map_shape(samples->settings);
    map_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->samples = samples;
    cache->budget = budget;
    cache->stride = ROUND_UP(image_bytes(&shape), CACHE_LINE);
    cache->capacity = MIN(budget.limit / cache->stride, samples->length);
    for (size_t i = 0; i < MAX(samples->part_count, 1); i++)
        cache->shares[i] = map_cache_shares(dataset_part(samples, i), &budget);
    /* A mapped file that the system has evicted comes back page by page, which is slower than one
     * read. So only as many maps are shared as will stay in memory. */
    if (budget.is_shared)
        cache->may_share = memory_limit() / 2 / cache->stride;
    mutex_init(&cache->lock);
    condition_init(&cache->loaded);
    return cache;
}

static size_t bytes_for(const map_cache *cache, size_t maps)
{
    return maps * cache->stride + PIXELS_SLACK;
}

void map_cache_free(map_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < BUFFER_COUNT(&cache->entries, map_entry *); i++) {
        map_entry *entry = BUFFER_ITEMS(&cache->entries, map_entry *)[i];
        assert(entry->users == 0);
        shared_map_close(&entry->shared);
    }
    for (spare_buffer *next; cache->spare; cache->spare = next) {
        next = cache->spare->next;
        pages_release(cache->spare, bytes_for(cache, 1));
    }
    pages_release(cache->store, bytes_for(cache, cache->capacity));
    cache_budget_release(&cache->budget);
    condition_destroy(&cache->loaded);
    mutex_destroy(&cache->lock);
    buffer_free(&cache->entries);
    map_table_free(&cache->table);
    arena_free(&cache->memory);
    free(cache);
}

/* The functions from here to map_cache_acquire are called with the lock held. Those that read a
 * file release the lock meanwhile. */

/* Returns NULL if memory runs out. */
static map_entry *entry_for(map_cache *cache, digest name)
{
    const int64_t number = map_table_add(&cache->table, name);
    if (number < 0)
        return NULL;
    while (BUFFER_COUNT(&cache->entries, map_entry *) <= (size_t)number) {
        map_entry *entry = ARENA_NEW(&cache->memory, map_entry, 1);
        map_entry **listed = entry ? buffer_extend(&cache->entries, sizeof(map_entry *)) : NULL;
        if (!listed)
            return NULL;
        *listed = entry;
    }
    return BUFFER_ITEMS(&cache->entries, map_entry *)[number];
}

static void try_to_share(map_cache *cache, map_entry *entry, const map_request *request)
{
    const manifest *pack = dataset_part(cache->samples, request->part)->storage->pack;
    entry->state = MAP_LOADING;
    cache->may_share--;
    mutex_unlock(&cache->lock);
    const bool shared = shared_map_open(&entry->shared, pack, request->name);
    mutex_lock(&cache->lock);
    cache->may_share += !shared;
    entry->state = shared ? MAP_SHARED : MAP_UNLOADED;
    condition_wake_all(&cache->loaded);
}

static void try_to_cache(map_cache *cache, map_entry *entry)
{
    /* A system that limits address space may refuse memory even before it is used, so try smaller
     * sizes. */
    while (cache->capacity > 0 && !cache->store &&
           !(cache->store = pages_alloc(bytes_for(cache, cache->capacity))))
        cache->capacity /= 2;
    if (cache->cached_count == cache->capacity || !cache_budget_take(&cache->budget, cache->stride))
        return;
    entry->pixels = cache->store + cache->cached_count++ * cache->stride;
    entry->is_cached = true;
}

/* Returns NULL if memory runs out. */
static uint8_t *take_temporary_buffer(map_cache *cache)
{
    spare_buffer *taken = cache->spare;
    if (!taken)
        return pages_alloc(bytes_for(cache, 1));
    cache->spare = taken->next;
    return (uint8_t *)taken;
}

static void drop_user(map_cache *cache, map_entry *entry)
{
    if (entry->is_cached || --entry->users > 0)
        return;
    spare_buffer *unused = (spare_buffer *)entry->pixels;
    unused->next = cache->spare;
    cache->spare = unused;
    entry->pixels = NULL;
    entry->state = MAP_UNLOADED;
}

static navpack_status read_map(map_cache *cache, map_entry *entry, const map_request *request,
                               pixel_target to, navpack_error *error)
{
    const storage *from = dataset_part(cache->samples, request->part)->storage;
    const bool was_shared = entry->shared.file.bytes != NULL;
    mutex_unlock(&cache->lock);
    const navpack_status status =
        was_shared && shared_map_recover(&entry->shared, to.pixels)
            ? NAVPACK_OK
            : from->read_map(from, request->reader, request->name, &entry->verified, to, error);
    mutex_lock(&cache->lock);
    return status;
}

/* A map that fails its check stays unloaded, so whoever wants it next gets the error too. */
static navpack_status acquire_in_memory(map_cache *cache, map_entry *entry,
                                        const map_request *request, map_ref *out,
                                        navpack_error *error)
{
    if (!entry->pixels && !(entry->pixels = take_temporary_buffer(cache)))
        return FAIL_MEMORY(error);
    entry->users += !entry->is_cached;
    if (entry->state == MAP_UNLOADED) {
        entry->state = MAP_LOADING;
        const navpack_status status =
            read_map(cache, entry, request, (pixel_target){entry->pixels, NULL}, error);
        entry->state = status == NAVPACK_OK ? MAP_IN_MEMORY : MAP_UNLOADED;
        condition_wake_all(&cache->loaded);
        if (status != NAVPACK_OK) {
            drop_user(cache, entry);
            return status;
        }
    }
    *out = (map_ref){entry->pixels, .temporary = entry->is_cached ? NULL : entry};
    return NAVPACK_OK;
}

static navpack_status acquire(map_cache *cache, const map_request *request, map_ref *out,
                              navpack_error *error)
{
    map_entry *entry = entry_for(cache, request->name);
    if (!entry)
        return FAIL_MEMORY(error);
    while (entry->state == MAP_LOADING)
        condition_wait(&cache->loaded, &cache->lock);

    const bool is_new = entry->state == MAP_UNLOADED && !entry->pixels;
    const bool file_changed = is_new && entry->shared.file.bytes;
    const bool uses_page_cache = cache->shares[request->part] && !file_changed;
    if (is_new && uses_page_cache && cache->may_share > 0)
        try_to_share(cache, entry, request);
    if (is_new && !uses_page_cache)
        try_to_cache(cache, entry);

    if (entry->state == MAP_SHARED) {
        *out = (map_ref){shared_map_begin(&entry->shared), .shared = entry};
        return NAVPACK_OK;
    }
    if (entry->pixels || !request->destination.pixels)
        return acquire_in_memory(cache, entry, request, out, error);
    out->pixels = request->destination.pixels;
    return read_map(cache, entry, request, request->destination, error);
}

navpack_status map_cache_acquire(map_cache *cache, const map_request *request, map_ref *out,
                                 navpack_error *error)
{
    *out = (map_ref){0};
    mutex_lock(&cache->lock);
    const navpack_status status = acquire(cache, request, out, error);
    mutex_unlock(&cache->lock);
    return status;
}

bool map_cache_confirm(map_cache *cache, map_ref *ref)
{
    map_entry *entry = ref->shared;
    ref->shared = NULL;
    if (!entry || shared_map_end(&entry->shared))
        return true;
    mutex_lock(&cache->lock);
    if (entry->state == MAP_SHARED)
        entry->state = MAP_UNLOADED;
    mutex_unlock(&cache->lock);
    return false;
}

void map_cache_release(map_cache *cache, map_ref *ref)
{
    if (ref->temporary) {
        mutex_lock(&cache->lock);
        drop_user(cache, ref->temporary);
        mutex_unlock(&cache->lock);
    }
    *ref = (map_ref){0};
}
