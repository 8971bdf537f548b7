/* A hash table from keys of any length to numbers. A zeroed table is ready for use.
 *
 * It keeps 96 bits of each key's digest in place of the key, so an entry takes 16 bytes. Among a
 * billion keys, the chance that any two are confused is below one in 10^11. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/common.h"

typedef struct table {
    struct table_slot *slots;
    size_t capacity;
    size_t count;
} table;

/* The number kept for a key, or 0 if there is none. */
uint32_t table_get(const table *entries, const void *key, size_t size);

/* The place of a key's number, added as 0 if the key is new; NULL if memory runs out. The place
 * moves at the next call. */
uint32_t *table_put(table *entries, const void *key, size_t size);

void table_free(table *entries);

#endif
