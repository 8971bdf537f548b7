/* A hash table from keys of any length to 32-bit numbers. A zeroed table is ready for use.
 *
 * The table stores 95 bits of each key's digest instead of the key, so an entry takes 16 bytes.
 * With a billion keys, the probability that any two collide is about one in 10^11. */
#ifndef BASE_HASH_MAP_H
#define BASE_HASH_MAP_H

#include "base/common.h"

typedef struct hash_map {
    struct hash_slot *slots;
    size_t capacity; /* 0 or a power of 2 */
    size_t count;
} hash_map;

/* Returns the number stored for a key, or 0 if the key is absent. */
uint32_t hash_map_get(const hash_map *entries, const void *key, size_t size);

/* Returns a pointer to the key's number, inserting the key with the number 0 if it is absent.
 * Returns NULL if memory runs out. The next call of hash_map_put invalidates the pointer. */
uint32_t *hash_map_put(hash_map *entries, const void *key, size_t size);

/* Like hash_map_put, but returns NULL for an absent key instead of inserting it. Never
 * allocates. */
uint32_t *hash_map_find(hash_map *entries, const void *key, size_t size);

void hash_map_free(hash_map *entries);

#endif
