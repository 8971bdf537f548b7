#include "report/sample_json.h"

#include "base/dtype.h"
#include "codec/json_write.h"
#include "raster/mask.h"
#include "text/string_list.h"

/* Fields with these roles come last in a line, in this order, as they did in earlier releases. */
static const field_role closing_roles[] = {ROLE_MASK, ROLE_STEP_COUNT, ROLE_NAMES, ROLE_JSON};

static void write_number(json_writer *json, const char *key, navpack_dtype dtype, const void *data)
{
    if (dtype == NAVPACK_INT64)
        json_integer(json, key, *(const int64_t *)data);
    else if (dtype == NAVPACK_BOOL)
        json_bool(json, key, *(const uint8_t *)data != 0);
    else
        json_real(json, key, dtype_read(data, dtype, 0));
}

/* Writes a row's dimensions from `axis` on as nested lists. Returns the address after the last
 * value written. */
static const char *write_row(json_writer *json, const char *key, const field *column, int axis,
                             const char *data)
{
    if (axis == column->ndim) {
        write_number(json, key, column->dtype, data);
        return data + dtype_size(column->dtype);
    }
    json_open(json, key, '[');
    for (int64_t i = 0; i < column->shape[axis]; i++)
        data = write_row(json, NULL, column, axis + 1, data);
    json_close(json, ']');
    return data;
}

static void write_numbers(json_writer *json, const field *column, span cell)
{
    if (column->layout == LAYOUT_FIXED) {
        write_row(json, column->name, column, 0, cell.data);
        return;
    }
    json_open(json, column->batch_key ? column->batch_key : column->name, '[');
    for (const char *data = cell.data, *end = data + cell.size; data < end;)
        data = write_row(json, NULL, column, 0, data);
    json_close(json, ']');
}

static void write_field(json_writer *json, const schema *columns, size_t id, const span *cells)
{
    const field *column = &columns->fields[id];
    const char *key = column->role == ROLE_MASK ? "mask_pixels" : column->name;
    if (!(column->traits & TRAIT_DUMPED) || !schema_can_read(columns, id) ||
        (column->traits & TRAIT_ALONG_PATH && cells[id].size == 0))
        return;
    if (!field_applies(column, cells)) {
        json_text(json, key, NULL);
        return;
    }
    switch (column->role) {
    case ROLE_TEXT: json_text(json, key, cells[id].data); break;
    case ROLE_JSON: json_raw(json, key, cells[id].size ? cells[id].data : "{}"); break;
    case ROLE_NAMES:
    case ROLE_WORDS: string_list_write_json(json, key, cells[id]); break;
    case ROLE_MASK: json_count(json, key, mask_runs_pixels(cells[id])); break;
    default: write_numbers(json, column, cells[id]); break;
    }
}

/* Returns 0 for a field that is written in schema order, or else 1 + its index in closing_roles. */
static size_t output_rank(const field *column)
{
    for (size_t i = 0; i < COUNT_OF(closing_roles); i++) {
        if (column->role == closing_roles[i])
            return i + 1;
    }
    return 0;
}

void sample_json_write(const schema *columns, const char *split, const span *cells,
                       const digest *map, buffer *out)
{
    json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    write_field(&json, columns, FIELD_ID, cells);
    json_text(&json, "split", split);
    for (size_t rank = 0; rank <= COUNT_OF(closing_roles); rank++) {
        for (size_t id = FIELD_ID + 1; id < columns->count; id++) {
            if (output_rank(&columns->fields[id]) == rank)
                write_field(&json, columns, id, cells);
        }
    }
    if (map) {
        char digits[DIGEST_TEXT_SIZE];
        json_text(&json, "image_name", cells[FIELD_MAP_NAME].data);
        json_text(&json, "map", digest_format(digits, *map));
    }
    json_close(&json, '}');
    buffer_put_char(out, '\n');
}
