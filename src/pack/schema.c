#include "pack/schema.h"

#include <assert.h>

void layer_form_describe(const layer_form *form, navpack_error *error)
{
    error_append(error, "%s of shape (H, W", dtype_name(form->dtype));
    if (form->depth)
        error_append(error, ", %d", form->depth);
    error_append(error, ")");
}

void schema_init(schema *columns)
{
    columns->count = STANDARD_FIELDS;
    columns->layer_count = 0;
    memcpy(columns->fields, standard_fields, sizeof standard_fields);
}

field *schema_add(schema *columns, const field *column)
{
    assert(columns->count >= STANDARD_FIELDS && columns->count < MAX_FIELDS);
    field *added = &columns->fields[columns->count++];
    *added = *column;
    added->stored = true;
    return added;
}

bool schema_can_read(const schema *columns, size_t id)
{
    const field *column = &columns->fields[id];
    return column->stored || (column->default_cell.data && schema_has(columns, column->comes_with));
}

bool schema_find(const schema *columns, const char *name, size_t *id)
{
    for (*id = 0; *id < columns->count; ++*id) {
        if (schema_has(columns, *id) && strcmp(columns->fields[*id].name, name) == 0)
            return true;
    }
    return false;
}
