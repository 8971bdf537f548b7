/* A pack's fields. A standard field is at its id whether it is stored or not, and the pack's own
 * fields, such as those of steps, come after them. */
#ifndef PACK_SCHEMA_H
#define PACK_SCHEMA_H

#include "base/dtype.h"
#include "base/error.h"
#include "pack/field.h"

/* What is the same for a layer in every sample. It has no padding, so it can be compared whole. */
typedef struct layer_form {
    char name[LIMIT_LAYER_NAME + 4];
    navpack_dtype dtype;
    int32_t depth; /* C of an (H, W, C) layer, or 0 for (H, W) */
} layer_form;

static inline int layer_pixel_bytes(const layer_form *form)
{
    return MAX(form->depth, 1) * (int)dtype_size(form->dtype);
}

/* Adds its type and shape to a message. */
void layer_form_describe(const layer_form *form, navpack_error *error);

typedef struct schema {
    size_t count;
    field fields[MAX_FIELDS];
    size_t layer_count;
    layer_form layers[LIMIT_LAYERS]; /* in order of name */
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
bool schema_can_read(const schema *columns, size_t id);

/* Finds a stored field. */
MUST_USE bool schema_find(const schema *columns, const char *name, size_t *id);

#endif
