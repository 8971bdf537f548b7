#include "report/feature_report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "base/number.h"

void feature_report_json(const navpack_features *table, buffer *out)
{
    char id[DIGEST_TEXT_SIZE];
    json_writer json = {.out = out, .indented_levels = 1};
    json_open(&json, NULL, '{');
    json_text(&json, "format", FEATURE_FORMAT);
    json_integer(&json, "version", FEATURE_FORMAT_VERSION);
    json_text(&json, "id", digest_format(id, table->id));
    json_count(&json, "rows", table->row_count);
    json_open(&json, "shape", '[');
    for (int axis = 1; axis < table->form.ndim; axis++)
        json_integer(&json, NULL, table->form.shape[axis]);
    json_close(&json, ']');
    json_text(&json, "dtype", dtype_name(table->form.dtype));
    json_count(&json, "bytes", table->file_bytes);
    json_text(&json, "first_key", table->keys[0]);
    json_close(&json, '}');
    buffer_put_char(out, '\n');
}

void feature_report_text(const navpack_features *table, buffer *out)
{
    char id[DIGEST_TEXT_SIZE], size[NUMBER_TEXT_SIZE];
    buffer_format(out, "Feature table %s, format version %d, %s\n%zu rows, each %s of shape (",
                  digest_format(id, table->id), FEATURE_FORMAT_VERSION,
                  number_format_bytes(size, table->file_bytes), table->row_count,
                  dtype_name(table->form.dtype));
    for (int axis = 1; axis < table->form.ndim; axis++)
        buffer_format(out, "%s%" PRId64, axis > 1 ? ", " : "", table->form.shape[axis]);
    buffer_put(out, ")\nThe first key is ");
    json_text(&(json_writer){.out = out}, NULL, table->keys[0]);
    buffer_put_char(out, '\n');
}

navpack_status feature_report_damage(navpack_features *table, buffer *out, size_t *damaged,
                                     navpack_error *error)
{
    void *values = malloc(table->row_bytes);
    if (!values)
        return FAIL_MEMORY(error);
    *damaged = 0;
    for (int64_t row = 0; row < (int64_t)table->row_count; row++) {
        navpack_error fault;
        if (navpack_features_read(table, &row, 1, values, &fault) == NAVPACK_OK)
            continue;
        buffer_format(out, "%s\n", fault.message);
        ++*damaged;
    }
    free(values);
    return buffer_status(out, error);
}
