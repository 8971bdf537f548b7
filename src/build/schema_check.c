#include "build/schema_check.h"

#include <inttypes.h>

#include "base/dtype.h"
#include "build/step_cell.h"

static void adopt_fields(schema *fields, const span *cells)
{
    schema_init(fields);
    for (size_t id = 0; id < STANDARD_FIELDS; id++)
        fields->fields[id].stored = cells[id].data != NULL;
    const field *form;
    for (span steps = cells[CELL_STEPS], bytes; step_cell_next(&steps, &form, &bytes);)
        schema_add(fields, form);
}

static navpack_status check_fields(const schema *fields, const span *cells, navpack_error *error)
{
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        const field *column = &fields->fields[id];
        const bool has = cells[id].data != NULL;
        /* check_steps has more to say of steps. */
        if (has == column->stored || column->default_cell.data || column->role == ROLE_STEP_COUNT)
            continue;
        return FAIL_DATA(error,
                         "\"%s\" is %s, but the first sample has %s; give it on all or on none",
                         column->record_key ? column->record_key : column->name,
                         has ? "given" : "missing", has ? "none" : "one");
    }
    return NAVPACK_OK;
}

static navpack_status claim_id(schema_check *checker, const spool_entry *entry,
                               navpack_error *error)
{
    const span parts[] = {{entry->split, strlen(entry->split) + 1}, entry->cells[FIELD_ID]};
    const digest key = digest_of_parts(parts, COUNT_OF(parts));
    uint32_t *uses = hash_map_put(&checker->ids, &key, sizeof key);
    if (!uses)
        return FAIL_MEMORY(error);
    if ((*uses)++ > 0)
        return FAIL_DATA(error, "duplicate id: \"%.80s\" is already used in the split \"%s\"",
                         (const char *)entry->cells[FIELD_ID].data, entry->split);
    return NAVPACK_OK;
}

static void describe_form(const field *form, navpack_error *error)
{
    error_append(error, "%s of shape (steps", dtype_name(form->dtype));
    for (int i = 0; i < form->ndim; i++)
        error_append(error, ", %" PRId64, form->shape[i]);
    error_append(error, ")");
}

/* Both lists are in order of name, so the lesser of two names is the one that the other lacks. */
static navpack_status check_steps(const schema *fields, span cell, navpack_error *error)
{
    for (const field *wanted = fields->fields + STANDARD_FIELDS;; wanted++) {
        const field *found;
        span bytes;
        const bool given = step_cell_next(&cell, &found, &bytes),
                   expected = wanted < fields->fields + fields->count;
        if (!given && !expected)
            return NAVPACK_OK;
        const int order = given && expected ? strcmp(found->name, wanted->name) : given ? -1 : 1;
        if (order > 0)
            return FAIL_DATA(error, "the step field \"%s\" is missing, but the first sample has it",
                             wanted->name);
        if (order < 0)
            return FAIL_DATA(error, "the first sample has no step field \"%s\"", found->name);
        if (!field_same_form(found, wanted)) {
            error_format(error, NAVPACK_ERROR_DATA, "the step field \"%s\" is ", found->name);
            describe_form(found, error);
            error_append(error, ", but in the first sample ");
            describe_form(wanted, error);
            return NAVPACK_ERROR_DATA;
        }
    }
}

navpack_status schema_check_sample(schema_check *checker, const spool_entry *entry,
                                   navpack_error *error)
{
    if (checker->fields.count == 0)
        adopt_fields(&checker->fields, entry->cells);
    TRY(check_fields(&checker->fields, entry->cells, error));
    TRY(check_steps(&checker->fields, entry->cells[CELL_STEPS], error));
    if (!entry->numbered)
        TRY(claim_id(checker, entry, error));
    for (size_t id = 0; id < STANDARD_FIELDS; id++)
        checker->fields.fields[id].stored |= entry->cells[id].data != NULL;
    return NAVPACK_OK;
}
