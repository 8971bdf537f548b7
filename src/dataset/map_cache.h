/* Checked, decoded maps, shared by a reader's threads.
 *
 * The cache keeps the maps that come first until it is full, and never evicts one. Under shuffled
 * reading that hits as often as any rule could, and it copies less. A map for which there is no
 * room is held only while it is borrowed, and threads that want it then share one copy. */
#ifndef DATASET_MAP_CACHE_H
#define DATASET_MAP_CACHE_H

#include "dataset/dataset.h"

typedef struct map_cache map_cache;

/* Keeps up to `bytes` of the dataset's maps, and takes that memory only as it fills. NULL if memory
 * runs out. */
map_cache *map_cache_new(const dataset *samples, uint64_t bytes);

/* Every loan must have been returned. Accepts NULL. */
void map_cache_free(map_cache *cache);

typedef struct map_request {
    dataset_cursor *cursor;
    uint64_t sample;
    digest name; /* the sample's cell of FIELD_MAP */
    /* Optional. A map that is neither held nor to be kept is read straight into this. */
    pixel_target destination;
} map_request;

/* Zeroed, it is no loan. */
typedef struct map_loan {
    /* Either the request's destination, or pixels with PIXELS_SLACK readable bytes after them. */
    const uint8_t *pixels;
    struct map_entry *entry;
} map_loan;

MUST_USE navpack_status map_cache_borrow(map_cache *cache, const map_request *request,
                                         map_loan *out, navpack_error *error);

/* Zeroes the loan. */
void map_cache_return(map_cache *cache, map_loan *loan);

#endif
