#include "pack/field.h"

#include <inttypes.h>
#include <math.h>

#include "base/checksum.h"
#include "base/dtype.h"
#include "base/error.h"

static const float no_heading = NAN;
static const bool has_path_default = true;

// clang-format off
#define ROW_OF(size) .ndim = 1, .shape = {size}
#define DEFAULT(constant) .default_cell = {&(constant), sizeof(constant)}

const field standard_fields[STANDARD_FIELDS] = {
    [FIELD_ID] = {"id", NAVPACK_UINT8, LAYOUT_ROWS,
        .role = ROLE_TEXT, .traits = TRAIT_BATCHED | TRAIT_DUMPED},
    [FIELD_INSTRUCTION] = {"instruction", NAVPACK_UINT8, LAYOUT_ROWS,
        .role = ROLE_TEXT, .traits = TRAIT_BATCHED | TRAIT_DUMPED},
    [FIELD_COMMAND] = {"command", NAVPACK_UINT8, LAYOUT_ROWS,
        .role = ROLE_WORDS, .traits = TRAIT_BATCHED | TRAIT_DUMPED},
    [FIELD_TOKEN_IDS] = {"token_ids", NAVPACK_INT32, LAYOUT_PADDED,
        .role = ROLE_TOKENS, .traits = TRAIT_BATCHED | TRAIT_DUMPED},
    [FIELD_LENGTH] = {"length", NAVPACK_INT64, LAYOUT_FIXED, .role = ROLE_PLAIN},
    [FIELD_FULL_LENGTH] = {"full_length", NAVPACK_INT64, LAYOUT_FIXED, .role = ROLE_PLAIN},
    [FIELD_PATH] = {"path", NAVPACK_FLOAT64, LAYOUT_ROWS, ROW_OF(2),
        .role = ROLE_POINTS, .traits = TRAIT_ON_REQUEST | TRAIT_DUMPED | TRAIT_GROUND_TRUTH},
    [FIELD_MASK_RUNS] = {"mask_runs", NAVPACK_INT32, LAYOUT_ROWS, ROW_OF(2),
        .role = ROLE_MASK, .traits = TRAIT_BATCHED | TRAIT_DUMPED | TRAIT_GROUND_TRUTH,
        .batch_key = "path_state"},
    [FIELD_START] = {"start_position", NAVPACK_INT64, LAYOUT_FIXED, ROW_OF(2),
        .role = ROLE_PIXEL, .traits = TRAIT_BATCHED | TRAIT_DUMPED},
    [FIELD_GOAL] = {"goal_position", NAVPACK_INT64, LAYOUT_FIXED, ROW_OF(2),
        .role = ROLE_PIXEL, .traits = TRAIT_BATCHED | TRAIT_DUMPED | TRAIT_GROUND_TRUTH},
    [FIELD_TRANSFORM] = {"transform", NAVPACK_FLOAT64, LAYOUT_FIXED, ROW_OF(6),
        .role = ROLE_TRANSFORM, .traits = TRAIT_BATCHED},
    [FIELD_MAP] = {"map", NAVPACK_UINT8, LAYOUT_FIXED, ROW_OF(DIGEST_BYTES),
        .role = ROLE_MAP, .traits = TRAIT_BATCHED,
        .batch_key = "input_image", .record_key = "image"},
    [FIELD_MAP_NAME] = {"map_name", NAVPACK_UINT8, LAYOUT_ROWS,
        .role = ROLE_TEXT, .traits = TRAIT_ON_REQUEST, .batch_key = "image_name"},
    [FIELD_TAGS] = {"tags", NAVPACK_UINT8, LAYOUT_ROWS,
        .role = ROLE_NAMES, .traits = TRAIT_DUMPED},
    [FIELD_META] = {"meta", NAVPACK_UINT8, LAYOUT_ROWS,
        .role = ROLE_JSON, .traits = TRAIT_ON_REQUEST | TRAIT_DUMPED},
    [FIELD_HEADING] = {"start_heading", NAVPACK_FLOAT32, LAYOUT_FIXED,
        .role = ROLE_HEADING, .traits = TRAIT_BATCHED | TRAIT_DUMPED,
        DEFAULT(no_heading), .comes_with = FIELD_START},
    [FIELD_HAS_PATH] = {"has_path", NAVPACK_BOOL, LAYOUT_FIXED,
        .role = ROLE_PLAIN, .traits = TRAIT_BATCHED, DEFAULT(has_path_default), .comes_with = FIELD_START},
    [FIELD_STEP_LENGTH] = {"step_length", NAVPACK_INT64, LAYOUT_FIXED,
        .role = ROLE_STEP_COUNT, .traits = TRAIT_BATCHED | TRAIT_DUMPED},
    [FIELD_TILES] = {"map/tiles", NAVPACK_INT64, LAYOUT_FIXED, ROW_OF(4), .role = ROLE_TILES},
    [FIELD_LAYERS] = {"map/layers", NAVPACK_INT64, LAYOUT_ROWS, ROW_OF(4),
        .role = ROLE_LAYERS, .traits = TRAIT_BATCHED, .record_key = LAYERS_KEY},
    [FIELD_MAP_CORNER] = {"map/corner", NAVPACK_FLOAT64, LAYOUT_FIXED, ROW_OF(2), .role = ROLE_PLAIN},
    [FIELD_START_POINT] = {"path/start", NAVPACK_FLOAT64, LAYOUT_FIXED, ROW_OF(2), .role = ROLE_POINTS},
    [FIELD_NODES] = {"path/nodes", NAVPACK_INT64, LAYOUT_ROWS,
        .role = ROLE_NODES, .traits = TRAIT_ON_REQUEST | TRAIT_ALONG_PATH, .batch_key = "path_nodes"},
    [FIELD_WORLD] = {"path/world", NAVPACK_FLOAT64, LAYOUT_ROWS, ROW_OF(3),
        .role = ROLE_PLAIN, .traits = TRAIT_ON_REQUEST | TRAIT_ALONG_PATH, .batch_key = "path_world"},
    [FIELD_SCORING] = {"path/scoring", NAVPACK_UINT8, LAYOUT_FIXED, ROW_OF(2), .role = ROLE_PLAIN},
    [FIELD_GOAL_NODES] = {"path/goals", NAVPACK_INT64, LAYOUT_ROWS, .role = ROLE_NODES},
    [FIELD_DENSE_PATH] = {"path/dense", NAVPACK_FLOAT64, LAYOUT_ROWS, ROW_OF(3), .role = ROLE_PLAIN},
    [FIELD_CANVAS_BOUNDS] = {"path/bounds", NAVPACK_FLOAT64, LAYOUT_FIXED, ROW_OF(4), .role = ROLE_PLAIN},
    [FIELD_PATH_HEADINGS] = {"path/headings", NAVPACK_FLOAT32, LAYOUT_ROWS,
        .role = ROLE_HEADING, .traits = TRAIT_ON_REQUEST | TRAIT_DUMPED | TRAIT_ALONG_PATH,
        .batch_key = "path_headings", .default_cell = {"", 0}, .comes_with = FIELD_PATH},
};
// clang-format on

size_t field_row_bytes(const field *column)
{
    size_t bytes = dtype_size(column->dtype);
    for (int i = 0; i < column->ndim; i++)
        bytes *= (size_t)column->shape[i];
    return bytes;
}

bool field_same_shape(const field *a, const field *b)
{
    return a->ndim == b->ndim && memcmp(a->shape, b->shape, (size_t)a->ndim * sizeof(int64_t)) == 0;
}

bool field_same_form(const field *a, const field *b)
{
    return a->dtype == b->dtype && a->layout == b->layout && a->per_step == b->per_step &&
           field_same_shape(a, b);
}

void field_describe(const field *column, navpack_error *error)
{
    error_append(error, "%s of shape (%s", dtype_name(column->dtype),
                 column->per_step ? "steps" : "");
    for (int i = 0; i < column->ndim; i++)
        error_append(error, "%s%" PRId64, i || column->per_step ? ", " : "", column->shape[i]);
    error_append(error, ")");
}

span field_default(const field *column)
{
    return column->default_cell.data ? column->default_cell : span_of("");
}

bool field_applies(const field *column, const span *cells)
{
    const span has_path = cells[FIELD_HAS_PATH];
    return !(column->traits & TRAIT_GROUND_TRUTH) || has_path.size == 0 ||
           *(const uint8_t *)has_path.data != 0;
}

void field_renumber_nodes(const span *cells, const int64_t *new_indices)
{
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        if (standard_fields[id].role != ROLE_NODES)
            continue;
        int64_t *nodes = (int64_t *)cells[id].data;
        for (size_t i = 0; i < cells[id].size / sizeof *nodes; i++)
            nodes[i] = new_indices[nodes[i]];
    }
}

bool field_in_group(const char *name, const char *group)
{
    const size_t length = strlen(group);
    return strncmp(name, group, length) == 0 && (name[length] == '\0' || name[length] == '/');
}

const char *field_followed_name(const char *name)
{
    return field_in_group(name, NEXT_PREFIX OBSERVATION) ? name + strlen(NEXT_PREFIX) : NULL;
}
