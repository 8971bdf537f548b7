/* The fields that a sample may have. Each is declared once, in field.c: the code that stores,
 * checks, collates, dumps or turns a sample walks its schema and acts on each field's role.
 * docs/format.md describes the standard fields for users. */
#ifndef PACK_FIELD_H
#define PACK_FIELD_H

#include "base/checksum.h"
#include "base/limits.h"

/* A manifest lists its fields in this order, so a new one goes at the end. */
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
    FIRST_RELEASE_FIELDS,
    /* Format version 2 adds these. Their names are ones that no step field could ever take. */
    FIELD_TILES = FIRST_RELEASE_FIELDS,
    FIELD_LAYERS,
    FIELD_MAP_CORNER,
    FIELD_START_POINT,
    FIELD_NODES,
    FIELD_WORLD,
    FIELD_SCORING,
    FIELD_GOAL_NODES,
    FIELD_DENSE_PATH,
    STANDARD_FIELDS,
    MAX_FIELDS = STANDARD_FIELDS + LIMIT_STEP_FIELDS
} field_id;

typedef enum field_layout {
    LAYOUT_FIXED,  /* one row a sample */
    LAYOUT_PADDED, /* as many rows a sample as the file's longest has */
    LAYOUT_ROWS,   /* any number of rows a sample, found through offsets */
} field_layout;

/* What a field's values mean. */
typedef enum field_role {
    ROLE_PLAIN,      /* numbers that nothing changes */
    ROLE_TEXT,       /* UTF-8 */
    ROLE_JSON,       /* the text of an object */
    ROLE_NAMES,      /* a list of strings, as text/words.h has them */
    ROLE_WORDS,      /* such a list of the instruction's words */
    ROLE_TOKENS,     /* the instruction's int32 token ids */
    ROLE_STEP_COUNT, /* the rows of each step field, as an int64 */
    ROLE_PIXEL,      /* an int64 row and column of the canvas */
    ROLE_POINTS,     /* float64 rows and columns, not cut to whole pixels */
    ROLE_HEADING,    /* float32 radians from the row axis toward the column axis, or NaN */
    ROLE_TRANSFORM,  /* an affine map from the corpus's units to the canvas */
    ROLE_MASK,       /* runs of set pixels */
    ROLE_MAP,        /* the digest of a map file */
    ROLE_NODES,      /* int64 places in the graph, which a batch pads with -1 */
    ROLE_TILES,      /* a tiles_name: the map at its own size */
    ROLE_LAYERS,     /* one for each of the schema's layers */
} field_role;

/* A cell of FIELD_SCORING. */
typedef struct scoring {
    uint8_t rule;   /* a route_rule */
    uint8_t counts; /* the official scorer takes this sample */
} scoring;

/* The name of a tile file, and the size of what it holds. */
typedef struct tiles_name {
    digest name;
    int64_t height, width;
} tiles_name;

/* Whether each row is a place or a direction on the canvas, and so moves with it. */
static inline bool role_is_geometry(field_role role)
{
    return role >= ROLE_PIXEL && role <= ROLE_TRANSFORM;
}

/* Bits of a field's `traits`. */
enum {
    TRAIT_BATCHED = 1,     /* a batch has it unless the reader's `fields` leaves it out */
    TRAIT_ON_REQUEST = 2,  /* a batch has it only if `fields` names it */
    TRAIT_DUMPED = 4,      /* `navpack dump` prints it */
    TRAIT_ANSWER = 8,      /* it means nothing in a sample whose "has_path" is false */
    TRAIT_ALONG_PATH = 16, /* it has a row for each point of the path, or else one for the start */
};

/* A batch adds two dimensions to a row's own. */
enum { FIELD_MAX_DIMS = NAVPACK_MAX_DIMS - 2, FIELD_NAME_SIZE = 96 };

/* One sample's value of a field is called a cell: the bytes of its rows. */
typedef struct field {
    /* Its form, which the manifest records. */
    char name[FIELD_NAME_SIZE];
    navpack_dtype dtype;
    field_layout layout;
    int32_t ndim; /* of one row */
    bool per_step;
    int64_t shape[FIELD_MAX_DIMS];

    field_role role;
    unsigned traits;
    const char *batch_key;  /* if it is not `name` */
    const char *record_key; /* what users call it in a record, if it is not `name` */
    /* With a default, a field is stored only if some sample has it, and can be read from any pack
     * that stores the field `comes_with`. Without one, all samples have it or none. */
    span default_cell;
    field_id comes_with;

    /* Within one schema. */
    bool stored;
    uint16_t follows; /* the id of the step field that this one may repeat a step later; or 0 */
} field;

extern const field standard_fields[STANDARD_FIELDS];

size_t field_row_bytes(const field *column);

bool field_same_shape(const field *a, const field *b);

/* Whether two fields have the same type, layout and row shape. */
bool field_same_form(const field *a, const field *b);

/* Adds the type and shape of a step field or an array to a message. */
void field_describe(const field *column, navpack_error *error);

/* The cell of a sample that lacks the field: its default, or else an empty one. */
span field_default(const field *column);

/* False for an answer that the sample with these cells does not have. An empty "has_path" counts as
 * true. */
bool field_applies(const field *column, const span *cells);

#define ARRAYS_KEY "arrays"
#define LAYERS_KEY "layers"
#define OBSERVATION "obs"
#define NEXT_PREFIX "next_"

/* Whether a field's name is `group`, or starts with it and a slash. */
bool field_in_group(const char *name, const char *group);

/* The name of the field that "next_obs/x" follows, within its own name; NULL for other fields. */
const char *field_followed_name(const char *name);

#endif
