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
    columns->is_compact = false;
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

static void derive(schema *columns, field_id id)
{
    columns->fields[id].stored = columns->fields[id].derived = true;
}

void schema_make_compact(schema *columns)
{
    static const field_id from_nodes[] = {FIELD_PATH,      FIELD_START,       FIELD_GOAL,
                                          FIELD_TRANSFORM, FIELD_START_POINT, FIELD_WORLD};
    columns->is_compact = true;
    columns->fields[FIELD_TOKEN_IDS].layout = LAYOUT_ROWS;
    columns->fields[FIELD_LENGTH].stored = false;
    if (schema_has(columns, FIELD_INSTRUCTION))
        derive(columns, FIELD_COMMAND);
    if (!schema_has(columns, FIELD_NODES) || !schema_has(columns, FIELD_CANVAS_BOUNDS))
        return;
    for (size_t i = 0; i < COUNT_OF(from_nodes); i++)
        derive(columns, from_nodes[i]);
}

bool schema_can_read(const schema *columns, size_t id)
{
    const field *column = &columns->fields[id];
    return column->stored || (column->default_cell.data && schema_has(columns, column->comes_with));
}

bool schema_find_layer(const schema *columns, const char *name, size_t *index)
{
    for (*index = 0; *index < columns->layer_count; ++*index) {
        if (strcmp(columns->layers[*index].name, name) == 0)
            return true;
    }
    return false;
}

bool schema_find(const schema *columns, const char *name, size_t *id)
{
    for (*id = 0; *id < columns->count; ++*id) {
        if (schema_has(columns, *id) && strcmp(columns->fields[*id].name, name) == 0)
            return true;
    }
    return false;
}
