#include "build/base_entry.h"

static bool is_default(const field *column, span cell)
{
    return column->default_cell.data && spans_equal(cell, column->default_cell);
}

/* A pack has only the words within --max-len, so they are split again. Token ids are left to
 * finalize, unless they were given. */
static navpack_status restore_words(const tokenizer *rules, string_list *words, span *cells,
                                    navpack_error *error)
{
    buffer_clear(words);
    tokenizer_split(rules, cells[FIELD_INSTRUCTION], words);
    cells[FIELD_COMMAND] = buffer_span(words);
    cells[FIELD_LENGTH] = span_of("");
    if (rules->kind != TOKENIZER_GIVEN)
        cells[FIELD_TOKEN_IDS] = cells[FIELD_FULL_LENGTH] = span_of("");
    return buffer_status(words, error);
}

static navpack_status restore_arrays(const schema *columns, const span *cells,
                                     base_entry_scratch *scratch, navpack_error *error)
{
    step_set arrays = {.count = columns->count - STANDARD_FIELDS};
    if (!(arrays.arrays = ARENA_NEW(&scratch->memory, step_array, arrays.count)))
        return FAIL_MEMORY(error);
    for (size_t id = STANDARD_FIELDS; id < columns->count; id++)
        arrays.arrays[id - STANDARD_FIELDS] = (step_array){columns->fields[id], cells[id], true};
    return spool_pack_arrays(&arrays, &scratch->arrays, error);
}

navpack_status base_entry_make(const manifest *base, const pack_split *split, const span *cells,
                               base_entry_scratch *scratch, spool_entry *out, navpack_error *error)
{
    const schema *columns = &base->schema;
    arena_reset(&scratch->memory);
    const char *location = arena_format(&scratch->memory, "%s: the id %.80s of %s", base->folder,
                                        (const char *)cells[FIELD_ID].data, split->name);
    if (!location)
        return FAIL_MEMORY(error);
    *out = (spool_entry){.split = split->name, .origin = ENTRY_OF_BASE};
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        if (schema_has(columns, id) && !is_default(&columns->fields[id], cells[id]))
            out->cells[id] = cells[id];
    }
    out->cells[CELL_LOCATION] = span_of(location);
    out->cells[CELL_LABEL] = cells[FIELD_ID];
    if (split->alias)
        out->cells[CELL_SPLIT_ALIAS] = span_of(split->alias);
    if (columns->layer_count > 0)
        out->cells[CELL_LAYER_FORMS] =
            (span){columns->layers, columns->layer_count * sizeof(layer_form)};
    if (schema_has(columns, FIELD_INSTRUCTION))
        TRY(restore_words(&base->settings.tokenizer, &scratch->words, out->cells, error));
    if (columns->count > STANDARD_FIELDS) {
        TRY(restore_arrays(columns, cells, scratch, error));
        out->cells[CELL_STEPS] = buffer_span(&scratch->arrays);
    }
    return NAVPACK_OK;
}

void base_entry_scratch_free(base_entry_scratch *scratch)
{
    buffer_free(&scratch->words);
    buffer_free(&scratch->arrays);
    arena_free(&scratch->memory);
}
