/* A pack's fields. A standard field is at its id whether it is stored or not, and the pack's own
 * fields, such as those of steps, come after them. */
#ifndef PACK_SCHEMA_H
#define PACK_SCHEMA_H

#include "pack/field.h"

typedef struct schema {
    size_t count;
    field fields[MOST_FIELDS];
} schema;

/* The standard fields, none of them stored yet. */
void schema_init(schema *columns);

/* Adds a stored field, for which there must be room. */
field *schema_add(schema *columns, const field *column);

static inline bool schema_has(const schema *columns, size_t id)
{
    return columns->fields[id].stored;
}

/* Whether a field is stored, or has a default that can stand for it. */
bool schema_offers(const schema *columns, size_t id);

/* Finds a stored field. */
MUST_USE bool schema_find(const schema *columns, const char *name, size_t *id);

#endif
