#include "pack/field.h"

#include <math.h>

#include "base/checksum.h"
#include "base/dtype.h"

#define SCALARS(label, type, kind)                                                                 \
    {                                                                                              \
        .name = {label}, .dtype = (type), .layout = (kind)                                         \
    }
#define VECTORS(label, type, kind, size)                                                           \
    {                                                                                              \
        .name = {label}, .dtype = (type), .layout = (kind), .ndim = 1, .shape = { size }           \
    }

const field standard_fields[STANDARD_FIELDS] = {
    [FIELD_ID] = SCALARS("id", NAVPACK_UINT8, LAYOUT_ROWS),
    [FIELD_INSTRUCTION] = SCALARS("instruction", NAVPACK_UINT8, LAYOUT_ROWS),
    [FIELD_COMMAND] = SCALARS("command", NAVPACK_UINT8, LAYOUT_ROWS),
    [FIELD_TOKEN_IDS] = SCALARS("token_ids", NAVPACK_INT32, LAYOUT_PADDED),
    [FIELD_LENGTH] = SCALARS("length", NAVPACK_INT64, LAYOUT_FIXED),
    [FIELD_FULL_LENGTH] = SCALARS("full_length", NAVPACK_INT64, LAYOUT_FIXED),
    [FIELD_PATH] = VECTORS("path", NAVPACK_FLOAT64, LAYOUT_ROWS, 2),
    [FIELD_MASK_RUNS] = VECTORS("mask_runs", NAVPACK_INT32, LAYOUT_ROWS, 2),
    [FIELD_START] = VECTORS("start_position", NAVPACK_INT64, LAYOUT_FIXED, 2),
    [FIELD_GOAL] = VECTORS("goal_position", NAVPACK_INT64, LAYOUT_FIXED, 2),
    [FIELD_TRANSFORM] = VECTORS("transform", NAVPACK_FLOAT64, LAYOUT_FIXED, 6),
    [FIELD_MAP] = VECTORS("map", NAVPACK_UINT8, LAYOUT_FIXED, DIGEST_BYTES),
    [FIELD_MAP_NAME] = SCALARS("map_name", NAVPACK_UINT8, LAYOUT_ROWS),
    [FIELD_TAGS] = SCALARS("tags", NAVPACK_UINT8, LAYOUT_ROWS),
    [FIELD_META] = SCALARS("meta", NAVPACK_UINT8, LAYOUT_ROWS),
    [FIELD_HEADING] = SCALARS("start_heading", NAVPACK_FLOAT32, LAYOUT_FIXED),
    [FIELD_HAS_PATH] = SCALARS("has_path", NAVPACK_BOOL, LAYOUT_FIXED),
    [FIELD_STEP_LENGTH] = SCALARS("step_length", NAVPACK_INT64, LAYOUT_FIXED),
};

span field_default(size_t id)
{
    static const float no_heading = NAN;
    static const bool has_path = true;
    if (id == FIELD_HEADING)
        return (span){&no_heading, sizeof no_heading};
    return id == FIELD_HAS_PATH ? (span){&has_path, sizeof has_path} : span_of("");
}

size_t field_row_bytes(const field *column)
{
    size_t bytes = dtype_size(column->dtype);
    for (int i = 0; i < column->ndim; i++)
        bytes *= (size_t)column->shape[i];
    return bytes;
}

bool field_same_form(const field *a, const field *b)
{
    return a->dtype == b->dtype && a->layout == b->layout && a->per_step == b->per_step &&
           a->ndim == b->ndim && memcmp(a->shape, b->shape, (size_t)a->ndim * sizeof(int64_t)) == 0;
}
