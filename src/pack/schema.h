/* A schema lists a pack's fields and layers. Each standard field is at the index given by its
 * field_id, whether or not the pack stores it. The pack's custom fields, which are its step fields
 * and arrays, come after the standard ones. */
#ifndef PACK_SCHEMA_H
#define PACK_SCHEMA_H

#include "base/dtype.h"
#include "base/error.h"
#include "pack/field.h"

/* A layer's name, type and depth, which are the same in every sample. The struct has no padding
 * bytes, so memcmp can compare it. */
typedef struct layer_form {
    char name[LIMIT_LAYER_NAME + 4];
    navpack_dtype dtype;
    int32_t depth; /* C of an (H, W, C) layer, or 0 for (H, W) */
} layer_form;

static inline int layer_pixel_bytes(const layer_form *form)
{
    return MAX(form->depth, 1) * (int)dtype_size(form->dtype);
}

/* Appends the layer's type and shape to an error's message. */
void layer_form_describe(const layer_form *form, navpack_error *error);

typedef struct schema {
    size_t count;
    field fields[MAX_FIELDS];
    size_t layer_count;
    layer_form layers[LIMIT_LAYERS]; /* sorted by name */
    bool is_compact;                 /* see schema_make_compact */
} schema;

/* Starts a schema with the standard fields, none of them marked as stored. */
void schema_init(schema *columns);

/* Appends a copy of `column`, marks it as stored, and returns it. The schema must have fewer than
 * MAX_FIELDS fields. */
field *schema_add(schema *columns, const field *column);

static inline bool schema_has(const schema *columns, size_t id)
{
    return columns->fields[id].stored;
}

/* Returns true if the field has tensors in the batch files. */
static inline bool schema_writes(const schema *columns, size_t id)
{
    return columns->fields[id].stored && !columns->fields[id].derived;
}

/* Returns true for a pack that was built with --no-maps. */
static inline bool schema_lacks_masks(const schema *columns)
{
    return schema_has(columns, FIELD_PATH) && !schema_has(columns, FIELD_MASK_RUNS);
}

/* Changes the schema to that of format version 3. Its token ids are not padded, and it does not
 * store the fields that it can derive from others. */
void schema_make_compact(schema *columns);

/* Returns true if the field is stored, or if it has a default and its `comes_with` field is
 * stored. */
bool schema_can_read(const schema *columns, size_t id);

/* Finds a stored field by name. Returns false if there is none. */
MUST_USE bool schema_find(const schema *columns, const char *name, size_t *id);

/* Finds a layer by name. Returns false if there is none. */
MUST_USE bool schema_find_layer(const schema *columns, const char *name, size_t *index);

#endif
