/* Gives a reader's threads the checked, decoded pixels of whole maps. A map is in one of three
 * states:
 *
 * - Shared: its file is mapped from the page cache. See pack/shared_map.h.
 * - Cached: it stays in this cache's own memory. The cache keeps the maps that come first until its
 *   budget is spent, and never evicts one. Under shuffled reading, no rule would hit more often.
 * - Temporary: it is read for each use. Threads that use it at the same time share one copy. */
#ifndef DATASET_MAP_CACHE_H
#define DATASET_MAP_CACHE_H

#include "dataset/cache_budget.h"
#include "dataset/dataset.h"

typedef struct map_cache map_cache;

/* Whether the maps of a dataset that is not a mix are shared, and so need none of this budget. */
bool map_cache_shares(const dataset *part, const cache_budget *budget);

/* The cache takes memory only as it fills. Returns NULL if memory runs out. */
map_cache *map_cache_new(const dataset *samples, cache_budget budget);

/* Every map must have been released. Accepts NULL. */
void map_cache_free(map_cache *cache);

typedef struct map_request {
    storage_reader *reader;
    size_t part; /* of the dataset */
    digest name; /* the sample's cell of FIELD_MAP */
    /* Optional. A temporary map that no other thread uses is read straight into this. */
    pixel_target destination;
} map_request;

/* A reference to a map's pixels. Zeroed, it refers to nothing. */
typedef struct map_ref {
    /* Either the request's destination, or pixels with PIXELS_SLACK readable bytes after them. */
    const uint8_t *pixels;
    struct map_entry *temporary, *shared;
} map_ref;

/* After a success, the same thread must read the pixels and then call map_cache_confirm. */
MUST_USE navpack_status map_cache_acquire(map_cache *cache, const map_request *request,
                                          map_ref *out, navpack_error *error);

/* Returns false if the map's file changed while the pixels were read. The caller must then discard
 * what it made of them, and acquire the map again. The second time, it gets a verified copy or an
 * error. */
MUST_USE bool map_cache_confirm(map_cache *cache, map_ref *ref);

/* Lets a temporary map's memory be reused, and zeroes the reference. Any thread may call it. */
void map_cache_release(map_cache *cache, map_ref *ref);

#endif
