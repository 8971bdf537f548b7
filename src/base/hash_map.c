#include "base/hash_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/checksum.h"

/* `high` and `low` are the key's fingerprint. The top bit of `high` is always set in a used
 * slot. */
typedef struct hash_slot {
    uint64_t high; /* 0 marks a free slot */
    uint32_t low;
    uint32_t number;
} hash_slot;

/* Returns a slot with the key's fingerprint and the number 0. */
static hash_slot slot_for(const void *key, size_t size)
{
    const digest hash = digest_of(key, size);
    hash_slot slot = {0};
    memcpy(&slot.high, hash.bytes, sizeof slot.high);
    memcpy(&slot.low, hash.bytes + sizeof slot.high, sizeof slot.low);
    slot.high |= (uint64_t)1 << 63;
    return slot;
}

/* Returns the slot with the wanted fingerprint, or else the free slot where it should be inserted.
 * Linear probing always ends, because the table is never more than 7/8 full. */
static hash_slot *probe(const hash_map *entries, hash_slot wanted)
{
    for (size_t index = wanted.high;; index++) {
        hash_slot *slot = &entries->slots[index & (entries->capacity - 1)];
        if (slot->high == 0 || (slot->high == wanted.high && slot->low == wanted.low))
            return slot;
    }
}

static bool grow(hash_map *entries)
{
    hash_map larger = {.capacity = MAX(2 * entries->capacity, 32), .count = entries->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < entries->capacity; i++) {
        if (entries->slots[i].high != 0)
            *probe(&larger, entries->slots[i]) = entries->slots[i];
    }
    free(entries->slots);
    *entries = larger;
    return true;
}

uint32_t hash_map_get(const hash_map *entries, const void *key, size_t size)
{
    return entries->count ? probe(entries, slot_for(key, size))->number : 0;
}

uint32_t *hash_map_find(hash_map *entries, const void *key, size_t size)
{
    hash_slot *slot = entries->count ? probe(entries, slot_for(key, size)) : NULL;
    return slot && slot->high ? &slot->number : NULL;
}

uint32_t *hash_map_put(hash_map *entries, const void *key, size_t size)
{
    if (entries->count >= entries->capacity / 8 * 7 && !grow(entries))
        return NULL;
    const hash_slot wanted = slot_for(key, size);
    hash_slot *slot = probe(entries, wanted);
    if (slot->high == 0) {
        *slot = wanted;
        entries->count++;
    }
    return &slot->number;
}

void hash_map_free(hash_map *entries)
{
    free(entries->slots);
    *entries = (hash_map){0};
}
