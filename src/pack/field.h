/* The fields that a sample may have. docs/format.md describes each. */
#ifndef PACK_FIELD_H
#define PACK_FIELD_H

#include "base/common.h"

typedef enum field_layout {
    LAYOUT_FIXED,  /* one row a sample */
    LAYOUT_PADDED, /* as many rows a sample as the file's longest has */
    LAYOUT_ROWS,   /* any number of rows a sample, found through offsets */
} field_layout;

/* A batch adds two dimensions to a row's own. */
enum { FIELD_MAX_DIMS = NAVPACK_MAX_DIMS - 2, FIELD_NAME_SIZE = 96 };

typedef struct field {
    char name[FIELD_NAME_SIZE]; /* empty where a pack lacks the field */
    navpack_dtype dtype;
    field_layout layout;
    int32_t ndim; /* of one row */
    bool per_step;
    uint16_t follows; /* in a loaded manifest, the id of the field that this one may repeat; or 0 */
    int64_t shape[FIELD_MAX_DIMS];
} field;

typedef enum field_id {
    FIELD_ID,
    FIELD_INSTRUCTION,
    FIELD_COMMAND,
    FIELD_TOKEN_IDS,
    FIELD_LENGTH,
    FIELD_FULL_LENGTH,
    FIELD_PATH,
    FIELD_MASK_RUNS,
    FIELD_START,
    FIELD_GOAL,
    FIELD_TRANSFORM,
    FIELD_MAP,
    FIELD_MAP_NAME,
    FIELD_TAGS,
    FIELD_META,
    FIELD_HEADING,
    FIELD_HAS_PATH,
    FIELD_STEP_LENGTH,
    STANDARD_FIELDS,
    MOST_FIELDS = 256
} field_id;

extern const field standard_fields[STANDARD_FIELDS];

/* A pack's fields. A standard field is at its id, whether the pack has it or not.
 * Step fields come after them. */
typedef struct schema {
    size_t count;
    field fields[MOST_FIELDS];
} schema;

static inline bool schema_has(const schema *columns, size_t id)
{
    return columns->fields[id].name[0] != '\0';
}

/* Stands for a cell that a sample or a whole pack lacks: no heading, and a path. Else empty. */
span field_default(size_t id);

size_t field_row_bytes(const field *column);

/* Whether two fields have the same type, layout and row shape. */
bool field_same_form(const field *a, const field *b);

#endif
