/* A hash table from keys of any length to numbers. A zeroed table is ready for use.
 *
 * It keeps 96 bits of each key's digest in place of the key, so an entry takes 16 bytes. Among a
 * billion keys, the chance that any two are confused is below one in 10^11. */
#ifndef BASE_HASH_MAP_H
#define BASE_HASH_MAP_H

#include "base/common.h"

typedef struct hash_map {
    struct hash_slot *slots;
    size_t capacity;
    size_t count;
} hash_map;

/* The number kept for a key, or 0 if there is none. */
uint32_t hash_map_get(const hash_map *entries, const void *key, size_t size);

/* The place of a key's number, added as 0 if the key is new; NULL if memory runs out. The place
 * moves at the next call. */
uint32_t *hash_map_put(hash_map *entries, const void *key, size_t size);

/* The same, but NULL for a new key, so that it needs no memory. */
uint32_t *hash_map_find(hash_map *entries, const void *key, size_t size);

void hash_map_free(hash_map *entries);

#endif
