#include "build/schema_check.h"

#include "base/dtype.h"

static void adopt_fields(schema *fields, const span *cells)
{
    schema_init(fields);
    for (size_t id = 0; id < STANDARD_FIELDS; id++)
        fields->fields[id].stored = cells[id].data != NULL;
    fields->layer_count = cells[CELL_LAYER_FORMS].size / sizeof(layer_form);
    if (fields->layer_count > 0)
        memcpy(fields->layers, cells[CELL_LAYER_FORMS].data, cells[CELL_LAYER_FORMS].size);
    const field *form;
    for (span steps = cells[CELL_STEPS], bytes; spool_next_array(&steps, &form, &bytes);)
        schema_add(fields, form);
}

void schema_check_adopt(schema_check *checker, const spool_entry *entry)
{
    adopt_fields(&checker->fields, entry->cells);
    checker->reference_name = "the typical sample";
}

/* Returns true if either all samples or none must have this field. Fields with a default are
 * exempt. So is the step count, which is present whenever the step fields are. */
static bool is_all_or_none(const field *column)
{
    return !column->default_cell.data && column->role != ROLE_STEP_COUNT;
}

digest schema_check_signature(const spool_entry *entry)
{
    bool has[STANDARD_FIELDS];
    for (size_t id = 0; id < STANDARD_FIELDS; id++)
        has[id] = entry->cells[id].data && is_all_or_none(&standard_fields[id]);
    const span layers = entry->cells[CELL_LAYER_FORMS];
    digest signature = digest_of_parts((span[]){{has, sizeof has}, layers}, layers.data ? 2 : 1);
    const field *form;
    for (span steps = entry->cells[CELL_STEPS], bytes; spool_next_array(&steps, &form, &bytes);) {
        const span parts[] = {{&signature, sizeof signature},
                              {form->name, strlen(form->name) + 1},
                              {form->shape, (size_t)form->ndim * sizeof *form->shape}};
        signature = digest_of_parts(parts, COUNT_OF(parts));
    }
    return signature;
}

static navpack_status check_fields(const schema_check *checker, const span *cells,
                                   navpack_error *error)
{
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        const field *column = &checker->fields.fields[id];
        const bool has = cells[id].data != NULL;
        if (has == column->stored || !is_all_or_none(column))
            continue;
        return FAIL_DATA(error, "\"%s\" is %s, but %s has %s; give it in all samples or in none",
                         column->record_key ? column->record_key : column->name,
                         has ? "given" : "missing", checker->reference_name, has ? "none" : "one");
    }
    return NAVPACK_OK;
}

/* Checks that the sample has the expected layers. Both lists are sorted by name, so at the first
 * mismatch, the name that sorts first is the one missing from the other list. */
static navpack_status check_layers(const schema_check *checker, span cell, navpack_error *error)
{
    const layer_form *actual = cell.data, *wanted = checker->fields.layers;
    const size_t given = cell.size / sizeof *actual, expected = checker->fields.layer_count;
    for (size_t i = 0; i < MAX(given, expected); i++) {
        const int order = i >= given      ? 1
                          : i >= expected ? -1
                                          : strcmp(actual[i].name, wanted[i].name);
        if (order > 0)
            return FAIL_DATA(error, "the layer \"%s\" is missing, but %s has it", wanted[i].name,
                             checker->reference_name);
        if (order < 0)
            return FAIL_DATA(error, "%s has no layer \"%s\"", checker->reference_name,
                             actual[i].name);
        if (actual[i].dtype != wanted[i].dtype || actual[i].depth != wanted[i].depth) {
            error_format(error, NAVPACK_ERROR_DATA, "the layer \"%s\" is ", actual[i].name);
            layer_form_describe(&actual[i], error);
            error_append(error, ", but in %s ", checker->reference_name);
            layer_form_describe(&wanted[i], error);
            error_append(error, "; give it one type and number of channels in all samples");
            return NAVPACK_ERROR_DATA;
        }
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

static const char *noun_of(const field *form)
{
    return form->per_step ? "step field" : "array";
}

static const char *name_of(const field *form)
{
    return form->name + (form->per_step ? 0 : strlen(ARRAYS_KEY "/"));
}

static bool exceeds_float(const field *form, span bytes)
{
    return dtype_exceeds_float(bytes.data, form->dtype, bytes.size / dtype_size(form->dtype));
}

/* Returns true if an array has the form of field `id`, or if both can be widened to one type
 * without losing a value. */
static bool fits(const schema_check *checker, size_t id, const field *actual, span bytes)
{
    const field *wanted = &checker->fields.fields[id];
    if (field_same_form(actual, wanted))
        return true;
    const bool to_float = dtype_promote(actual->dtype, wanted->dtype) == NAVPACK_FLOAT64;
    return checker->widens && actual->per_step == wanted->per_step &&
           field_same_shape(actual, wanted) &&
           !(to_float && (checker->exceeds_float[id] || exceeds_float(actual, bytes)));
}

/* Checks that the sample has the expected step fields and arrays. The two lists are sorted by name,
 * and are compared as in check_layers. */
static navpack_status check_steps(const schema_check *checker, span cell, navpack_error *error)
{
    const schema *fields = &checker->fields;
    for (const field *wanted = fields->fields + STANDARD_FIELDS;; wanted++) {
        const field *actual;
        span bytes;
        const bool given = spool_next_array(&cell, &actual, &bytes),
                   expected = wanted < fields->fields + fields->count;
        if (!given && !expected)
            return NAVPACK_OK;
        const int order = given && expected ? strcmp(actual->name, wanted->name) : given ? -1 : 1;
        if (order > 0)
            return FAIL_DATA(error, "the %s \"%s\" is missing, but %s has it", noun_of(wanted),
                             name_of(wanted), checker->reference_name);
        if (order < 0)
            return FAIL_DATA(error, "%s has no %s \"%s\"", checker->reference_name, noun_of(actual),
                             name_of(actual));
        if (!fits(checker, (size_t)(wanted - fields->fields), actual, bytes)) {
            error_format(error, NAVPACK_ERROR_DATA, "the %s \"%s\" is ", noun_of(actual),
                         name_of(actual));
            field_describe(actual, error);
            error_append(error, ", but in %s ", checker->reference_name);
            field_describe(wanted, error);
            return NAVPACK_ERROR_DATA;
        }
    }
}

static void widen(schema_check *checker, size_t id, navpack_dtype other)
{
    field *column = &checker->fields.fields[id];
    checker->widened[id] |= column->dtype != other;
    column->dtype = dtype_promote(column->dtype, other);
}

static void accept(schema_check *checker, const span *cells)
{
    size_t id = 0;
    for (; id < STANDARD_FIELDS; id++)
        checker->fields.fields[id].stored |= cells[id].data != NULL;
    const field *form;
    for (span steps = cells[CELL_STEPS], bytes; spool_next_array(&steps, &form, &bytes); id++) {
        checker->exceeds_float[id] |= checker->widens && exceeds_float(form, bytes);
        widen(checker, id, form->dtype);
    }
}

navpack_status schema_check_sample(schema_check *checker, const spool_entry *entry,
                                   navpack_error *error)
{
    if (!checker->reference_name) {
        adopt_fields(&checker->fields, entry->cells);
        checker->reference_name = "the first sample";
    }
    TRY(check_layers(checker, entry->cells[CELL_LAYER_FORMS], error));
    TRY(check_fields(checker, entry->cells, error));
    TRY(check_steps(checker, entry->cells[CELL_STEPS], error));
    if (!entry->numbered)
        TRY(claim_id(checker, entry, error));
    accept(checker, entry->cells);
    return NAVPACK_OK;
}

/* A "next_obs" field may be stored as a reference to its "obs", so both must get the same type. */
navpack_status schema_check_finish(schema_check *checker, navpack_error *error)
{
    const field *fields = checker->fields.fields;
    for (size_t next = STANDARD_FIELDS, id; next < checker->fields.count; next++) {
        const char *followed = field_followed_name(fields[next].name);
        if (!followed || !schema_find(&checker->fields, followed, &id) ||
            !(checker->widened[id] || checker->widened[next]))
            continue;
        widen(checker, id, fields[next].dtype);
        widen(checker, next, fields[id].dtype);
        if (fields[id].dtype == NAVPACK_FLOAT64 &&
            (checker->exceeds_float[id] || checker->exceeds_float[next]))
            return FAIL_DATA(error,
                             "the step field \"%s\" has floats, and integers too large for them",
                             followed);
    }
    return NAVPACK_OK;
}
