#include "source/records/record_arrays.h"

#include <math.h>
#include <stdio.h>

#include "source/record_text.h"

static bool is_number(const value *item)
{
    return value_is(item, VALUE_NUMBER) || value_is(item, VALUE_BOOL);
}

bool record_arrays_are_given(const value *item)
{
    bool has_numbers = false;
    for (size_t i = 1; value_is(item, VALUE_DICT) && i < item->count; i += 2) {
        const value *first = item->items[i];
        while (first->kind == VALUE_LIST && first->count > 0)
            first = first->items[0];
        if (first->kind == VALUE_TEXT || first->kind == VALUE_DICT)
            return false;
        has_numbers |= is_number(first) || (first->kind == VALUE_NULL && first != item->items[i]);
    }
    return has_numbers;
}

/* Appends the numbers of a nested list as doubles. Returns false if the list does not have the
 * shape of `form`. A null becomes NaN, because pandas writes NaN as null. */
static bool flatten(const value *item, const field *form, int axis, buffer *out)
{
    if (axis == form->ndim) {
        buffer_append(out, &(double){is_number(item) ? item->real : NAN}, sizeof(double));
        return is_number(item) || item->kind == VALUE_NULL;
    }
    bool is_rectangular =
        item->kind == VALUE_LIST && item->count > 0 && (int64_t)item->count == form->shape[axis];
    for (size_t i = 0; is_rectangular && i < item->count; i++)
        is_rectangular = flatten(item->items[i], form, axis + 1, out);
    return is_rectangular;
}

static navpack_status read_array(const value *item, arena *memory, step_array *out,
                                 navpack_error *error)
{
    field *form = &out->form;
    form->dtype = NAVPACK_FLOAT64;
    for (const value *level = item; value_is(level, VALUE_LIST) && form->ndim < FIELD_MAX_DIMS;
         level = level->count ? level->items[0] : NULL)
        form->shape[form->ndim++] = (int64_t)level->count;
    buffer numbers = {0};
    const bool is_rectangular = flatten(item, form, 0, &numbers);
    out->bytes = (span){numbers.failed ? NULL : arena_copy(memory, numbers.data, numbers.size),
                        numbers.size};
    buffer_free(&numbers);
    if (!is_rectangular)
        return FAIL_DATA(
            error,
            "expected numbers, in lists of one length that are not empty and nest up to %d deep",
            FIELD_MAX_DIMS);
    return out->bytes.data ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Validates an array's name, and sets `out`'s name to "arrays/NAME". */
static navpack_status name_array(const value *given, arena *memory, const step_set *set,
                                 step_array *out, navpack_error *error)
{
    const char *name;
    TRY(record_name(given, memory, &name, error));
    if (!*name || strchr(name, '/') || strlen(name) > LIMIT_LAYER_NAME)
        return FAIL_DATA(error, "\"%.80s\" cannot name an array: use 1 to %d bytes, without /",
                         name, LIMIT_LAYER_NAME);
    snprintf(out->form.name, sizeof out->form.name, ARRAYS_KEY "/%s", name);
    for (const step_array *other = set->arrays; other < set->arrays + set->count; other++) {
        if (other->is_single ? other < out && strcmp(other->form.name, out->form.name) == 0
                             : field_in_group(other->form.name, ARRAYS_KEY))
            return FAIL_DATA(error, "the array \"%s\" clashes with \"%s\"", name, other->form.name);
    }
    return NAVPACK_OK;
}

navpack_status record_arrays_read(const value *item, arena *memory, step_set *set,
                                  navpack_error *error)
{
    const step_set given = *set;
    const size_t members = record_arrays_are_given(item) ? item->count / 2 : 0;
    if (given.count + members == 0)
        return NAVPACK_OK;
    if (given.count + members > LIMIT_STEP_FIELDS)
        return FAIL_DATA(error, "there are %zu arrays and step fields; the limit is %d",
                         given.count + members, LIMIT_STEP_FIELDS);
    if (!(set->arrays = ARENA_NEW(memory, step_array, given.count + members)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < given.count; i++)
        set->arrays[i] = given.arrays[i];
    for (size_t i = 0; i < given.count; i++) {
        const char *name = given.arrays[i].form.name;
        if (given.arrays[i].is_single)
            TRY(name_array(&(value){.kind = VALUE_TEXT, .count = strlen(name), .text = name},
                           memory, set, &set->arrays[i], error));
    }
    for (size_t i = 0; i < members; i++) {
        const value *key = item->items[2 * i], *numbers = item->items[2 * i + 1];
        if (numbers->kind == VALUE_NULL)
            continue;
        step_array *added = &set->arrays[set->count++];
        added->is_single = true;
        TRY(name_array(key, memory, set, added, error));
        TRY_AT(read_array(numbers, memory, added, error), error, "the array \"%.80s\"", key->text);
    }
    return NAVPACK_OK;
}
