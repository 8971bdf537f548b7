#include "source/drif/steps.h"

#include <stdio.h>

#include "base/dtype.h"
#include "base/limits.h"
#include "codec/ndarray.h"

const char *const drif_step_keys[STEP_KEYS] = {"state", "action", "ref_action", "reward", "done"};

typedef struct column_rule {
    const char *name;
    const char *attribute; /* of the state object */
    int key;
    bool before; /* taken from the earlier step of a pair */
} column_rule;

/* Frames come last, so that they can be left off. */
static const column_rule rules[] = {
    {"obs/state", "state", STEP_STATE, true}, {"next_obs/state", "state", STEP_STATE, false},
    {"actions", NULL, STEP_ACTION, false},    {"ref_actions", NULL, STEP_REF_ACTION, false},
    {"rewards", NULL, STEP_REWARD, false},    {"dones", NULL, STEP_DONE, false},
    {"obs/image", "image", STEP_STATE, true}, {"next_obs/image", "image", STEP_STATE, false},
};

enum { FRAME_RULES = 2 };

typedef struct gatherer {
    const pickle *file;
    arena *memory;
    const logged_step *log;
    size_t count;
    bool *paired; /* with the step before it */
    navpack_error *error;
} gatherer;

/* A DroneState, the same as a dict, or a bare vector. */
static const value *attribute_of(const value *state, const char *name)
{
    const pickle_node *node = pickle_node_of(state);
    if (ndarray_is(state) || value_is(state, VALUE_LIST))
        return strcmp(name, "state") == 0 ? state : NULL;
    return value_find(node && node->kind == PICKLE_CALL ? node->call.state : state, name);
}

static navpack_status read_number(const gatherer *all, const value *item, double *out)
{
    TRY(ndarray_simplify(all->file, item, all->error));
    if (!value_is(item, VALUE_BOOL))
        TRY(value_expect(item, VALUE_NUMBER, all->error));
    *out = item->real;
    return NAVPACK_OK;
}

/* Plain numbers become float64, or for "done" a bool. */
static navpack_status read_plain(const gatherer *all, const column_rule *rule, const value *item,
                                 field *form, const void **row)
{
    const bool is_list = value_is(item, VALUE_LIST) && item->count > 0 && rule->key != STEP_DONE;
    const size_t count = is_list ? item->count : 1;
    double *numbers = ARENA_NEW(all->memory, double, count);
    if (!numbers)
        return FAIL_MEMORY(all->error);
    for (size_t i = 0; i < count; i++)
        TRY(read_number(all, is_list ? item->items[i] : item, &numbers[i]));
    *form = (field){.dtype = rule->key == STEP_DONE ? NAVPACK_BOOL : NAVPACK_FLOAT64,
                    .ndim = is_list,
                    .shape = {is_list ? (int64_t)count : 0}};
    *row = rule->key != STEP_DONE ? (const void *)numbers : *numbers != 0 ? "\1" : "\0";
    return NAVPACK_OK;
}

static navpack_status read_row(const gatherer *all, const column_rule *rule,
                               const logged_step *step, field *form, const void **row)
{
    const value *item = rule->attribute ? attribute_of(step->members[rule->key], rule->attribute)
                                        : step->members[rule->key];
    if (!item || item->kind == VALUE_NULL)
        return FAIL_DATA(all->error, "it has no %s", rule->attribute ? rule->attribute : "value");
    if (!ndarray_is(item))
        return read_plain(all, rule, item, form, row);
    ndarray array;
    *form = (field){0};
    TRY(ndarray_load(all->file, item, &array, all->error));
    if (!ndarray_dtype(&array, &form->dtype) || array.ndim > FIELD_MAX_DIMS || array.count == 0)
        return FAIL_DATA(all->error, "expected an array of numbers, with up to %d dimensions",
                         FIELD_MAX_DIMS);
    for (; form->ndim < array.ndim; form->ndim++)
        form->shape[form->ndim] = (int64_t)array.shape[form->ndim];
    *row = ndarray_in_c_order(&array, all->memory);
    return *row ? NAVPACK_OK : FAIL_MEMORY(all->error);
}

#define TRY_IN_STEP(call, all, rule, step)                                                         \
    TRY_AT(call, (all)->error, "step %zu: \"%s\"", (step)->number, drif_step_keys[(rule)->key])

/* A row in the type that its step gave it. */
typedef struct step_row {
    const logged_step *step;
    const void *data;
    navpack_dtype dtype;
} step_row;

/* Widens `form` as far as the row needs: DRIF's stop action is int64, among actions of float64. */
static navpack_status fit_row(const gatherer *all, const column_rule *rule, field *form,
                              step_row *row)
{
    field found;
    TRY(read_row(all, rule, row->step, &found, &row->data));
    if (!field_same_shape(&found, form))
        return FAIL_DATA(all->error, "its type or shape is not that of the segment's first step");
    row->dtype = found.dtype;
    form->dtype = dtype_promote(form->dtype, found.dtype);
    return NAVPACK_OK;
}

static navpack_status check_size(const gatherer *all, const column_rule *rule, const field *form,
                                 uint64_t length)
{
    if (length > LIMIT_FILE_BYTES / field_row_bytes(form))
        return FAIL_DATA(all->error, "a segment's \"%s\" passes the limit of %zu bytes", rule->name,
                         LIMIT_FILE_BYTES);
    return NAVPACK_OK;
}

static navpack_status join_rows(const gatherer *all, const column_rule *rule, const step_row *rows,
                                uint64_t length, step_array *out)
{
    const navpack_dtype dtype = out->form.dtype;
    const size_t row_bytes = field_row_bytes(&out->form);
    TRY(check_size(all, rule, &out->form, length));
    char *at = arena_alloc(all->memory, length, row_bytes);
    if (!at)
        return FAIL_MEMORY(all->error);
    out->bytes = (span){at, length * row_bytes};
    for (const step_row *row = rows; row < rows + length; row++, at += row_bytes) {
        if (!dtype_widen(at, dtype, row->data, row->dtype, row_bytes / dtype_size(dtype)))
            return FAIL_DATA(
                all->error,
                "step %zu: \"%s\": other steps have floats, which cannot hold its integers",
                row->step->number, drif_step_keys[rule->key]);
    }
    return NAVPACK_OK;
}

/* The form starts as the first step's, so a segment of one step has one too. */
static navpack_status gather(const gatherer *all, const column_rule *rule, uint64_t length,
                             step_array *out)
{
    const void *first;
    step_row *rows = ARENA_NEW(all->memory, step_row, length), *row = rows;
    if (!rows)
        return FAIL_MEMORY(all->error);
    TRY_IN_STEP(read_row(all, rule, all->log, &out->form, &first), all, rule, all->log);
    TRY(check_size(all, rule, &out->form, length));
    for (size_t i = 1; i < all->count; i++) {
        if (!all->paired[i])
            continue;
        row->step = &all->log[i - rule->before];
        TRY_IN_STEP(fit_row(all, rule, &out->form, row), all, rule, row->step);
        row++;
    }
    snprintf(out->form.name, sizeof out->form.name, "%s", rule->name);
    return join_rows(all, rule, rows, length, out);
}

/* Whether a step came straight after the one before it in `log`. If a segment was flown twice, the
 * first flight's last step and the second's first are no pair. */
static bool follows(const gatherer *all, const logged_step *step)
{
    const value *done = step[-1].members[STEP_DONE];
    const bool ended = ndarray_simplify(all->file, done, NULL) == NAVPACK_OK && done &&
                       done->whole && done->integer;
    return !ended && step[-1].number + 1 == step->number && step[-1].part == step->part;
}

navpack_status drif_steps(const pickle *file, arena *memory, const logged_step *log, size_t count,
                          bool frames, step_set *out, navpack_error *error)
{
    const gatherer all = {file, memory, log, count, ARENA_NEW(memory, bool, count), error};
    step_array *arrays = ARENA_NEW(memory, step_array, COUNT_OF(rules));
    if (!all.paired || !arrays)
        return FAIL_MEMORY(error);
    *out = (step_set){.arrays = arrays, .count = COUNT_OF(rules) - (frames ? 0 : FRAME_RULES)};
    for (size_t i = 1; i < count; i++) {
        all.paired[i] = follows(&all, &log[i]);
        out->length += all.paired[i];
    }
    for (size_t i = 0; i < out->count; i++)
        TRY(gather(&all, &rules[i], out->length, &arrays[i]));
    return NAVPACK_OK;
}
