/* The fields that a sample may have. One sample's value of a field is called a "cell": the bytes of
 * its rows.
 *
 * Each standard field is declared once, in field.c. Code that stores, checks, collates, dumps or
 * rotates a sample loops over the schema and acts on each field's role. docs/reference/format.md
 * describes the standard fields for users. */
#ifndef PACK_FIELD_H
#define PACK_FIELD_H

#include "base/checksum.h"
#include "base/limits.h"

/* The manifest lists fields in this order, so add a new field at the end. */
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
    /* Format version 2 adds the fields below. Their names cannot clash with a step field's. */
    FIELD_TILES = FIRST_RELEASE_FIELDS,
    FIELD_LAYERS,
    FIELD_MAP_CORNER,
    FIELD_START_POINT,
    FIELD_NODES,
    FIELD_WORLD,
    FIELD_SCORING,
    FIELD_GOAL_NODES,
    FIELD_DENSE_PATH,
    /* Format version 3 adds these. */
    FIELD_CANVAS_BOUNDS,
    FIELD_PATH_HEADINGS, /* empty unless some point of the sample has a heading */
    STANDARD_FIELDS,
    MAX_FIELDS = STANDARD_FIELDS + LIMIT_STEP_FIELDS
} field_id;

typedef enum field_layout {
    LAYOUT_FIXED,  /* one row for each sample */
    LAYOUT_PADDED, /* every sample is padded to the same number of rows within a file */
    LAYOUT_ROWS,   /* any number of rows for each sample, located by a tensor of offsets */
} field_layout;

/* What a field's values mean. */
typedef enum field_role {
    ROLE_PLAIN,      /* numbers that no transform changes */
    ROLE_TEXT,       /* UTF-8 */
    ROLE_JSON,       /* the text of a JSON object */
    ROLE_NAMES,      /* a string_list */
    ROLE_WORDS,      /* a string_list of the instruction's words */
    ROLE_TOKENS,     /* the instruction's int32 token ids */
    ROLE_STEP_COUNT, /* int64: the number of episode steps, which is each step field's row count */
    ROLE_PIXEL,      /* an int64 row and column of the canvas */
    ROLE_POINTS,     /* float64 (row, column) pairs on the canvas, with their fractions */
    ROLE_HEADING,    /* float32 radians from the row axis toward the column axis, or NaN */
    ROLE_TRANSFORM,  /* an affine map from the corpus's units to the canvas */
    ROLE_MASK,       /* runs of set pixels */
    ROLE_MAP,        /* the digest of a map file */
    ROLE_NODES,      /* int64 indices of graph nodes; a batch pads them with -1 */
    ROLE_TILES,      /* a tile_file_ref for the map at its original size */
    ROLE_LAYERS,     /* a tile_file_ref for each of the schema's layers */
} field_role;

/* A cell of FIELD_SCORING. */
typedef struct scoring {
    uint8_t rule;   /* a route_rule */
    uint8_t counts; /* 1 if the corpus's official scorer includes this sample */
} scoring;

/* Refers to a tile file: its name, and the size of the map or layer in it. */
typedef struct tile_file_ref {
    digest name;
    int64_t height, width;
} tile_file_ref;

/* Returns true if the values are positions or directions on the canvas, which must change when the
 * canvas is cropped, rotated or mirrored. */
static inline bool role_is_geometry(field_role role)
{
    return role >= ROLE_PIXEL && role <= ROLE_TRANSFORM;
}

/* Bits of a field's `traits`. */
enum {
    TRAIT_BATCHED = 1,      /* in a batch unless the reader's `fields` option leaves it out */
    TRAIT_ON_REQUEST = 2,   /* in a batch only if the `fields` option names it */
    TRAIT_DUMPED = 4,       /* `navpack dump` prints it */
    TRAIT_GROUND_TRUTH = 8, /* ground truth: meaningless in a sample whose "has_path" is false */
    TRAIT_ALONG_PATH = 16,  /* one row for each path point; without a path, one for the start */
};

/* A batch puts up to two dimensions, sample and row, in front of a row's shape. */
enum { FIELD_MAX_DIMS = NAVPACK_MAX_DIMS - 2, FIELD_NAME_SIZE = 96 };

/* Describes one field. */
typedef struct field {
    /* The manifest records the members from `name` to `shape`. */
    char name[FIELD_NAME_SIZE];
    navpack_dtype dtype;
    field_layout layout;
    int32_t ndim;  /* of one row */
    bool per_step; /* a step field, with one row for each episode step */
    int64_t shape[FIELD_MAX_DIMS];

    field_role role;
    unsigned traits;
    const char *batch_key;  /* its key in a batch; NULL if that is `name` */
    const char *record_key; /* its key in a record; NULL if that is `name` */
    /* A field with a default is stored only if some sample sets it, and can be read from any pack
     * that stores the field `comes_with`. A field without a default must be set by all samples or
     * by none. */
    span default_cell;
    field_id comes_with;

    /* The remaining members differ from one schema to another. */
    bool stored;  /* the pack has this field */
    bool derived; /* but not in its files: it is computed from other fields; see pack/derived.h */
    uint16_t follows; /* For "next_obs/x", the id of "obs/x"; otherwise 0. See pack/steps.h. */
} field;

extern const field standard_fields[STANDARD_FIELDS];

size_t field_row_bytes(const field *column);

/* Returns true if the rows of the two fields have the same shape. */
bool field_same_shape(const field *a, const field *b);

/* Returns true if two fields have the same type, layout, row shape and `per_step`. */
bool field_same_form(const field *a, const field *b);

/* Appends the type and shape of a step field or an array to an error's message. */
void field_describe(const field *column, navpack_error *error);

/* Returns the cell of a sample that lacks the field: the default if there is one, or else an empty
 * cell. */
span field_default(const field *column);

/* Returns false if the field has TRAIT_GROUND_TRUTH and the sample with these cells has no path. An
 * empty "has_path" cell counts as true. */
bool field_applies(const field *column, const span *cells);

/* Replaces each node in a sample's standard cells with its entry in `new_indices`. The cells must
 * be the caller's own copies. */
void field_renumber_nodes(const span *cells, const int64_t *new_indices);

#define ARRAYS_KEY "arrays"
#define LAYERS_KEY "layers"
#define OBSERVATION "obs"
#define NEXT_PREFIX "next_"

/* Returns true if `name` is `group`, or starts with `group` and a slash. */
bool field_in_group(const char *name, const char *group);

/* Returns "obs/x" for "next_obs/x", and "obs" for "next_obs", as a pointer into `name`. Returns
 * NULL for any other name. */
const char *field_followed_name(const char *name);

#endif
