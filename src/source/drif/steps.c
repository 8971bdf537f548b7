#include "source/drif/steps.h"

#include <stdio.h>

#include "base/dtype.h"
#include "base/limits.h"
#include "codec/ndarray.h"

const char *const drif_step_keys[STEP_KEYS] = {"state", "action", "ref_action", "reward", "done"};

/* How one step field is taken from the rollout. Each row comes from a pair of consecutive steps. */
typedef struct column_rule {
    const char *name;
    /* the attribute of the state object to take, or NULL for the whole value */
    const char *attribute;
    int key;     /* a STEP_ constant */
    bool before; /* taken from the earlier step of a pair */
} column_rule;

/* The camera frames come last, so that they can be left out. */
static const column_rule rules[] = {
    {"obs/state", "state", STEP_STATE, true}, {"next_obs/state", "state", STEP_STATE, false},
    {"actions", NULL, STEP_ACTION, false},    {"ref_actions", NULL, STEP_REF_ACTION, false},
    {"rewards", NULL, STEP_REWARD, false},    {"dones", NULL, STEP_DONE, false},
    {"obs/image", "image", STEP_STATE, true}, {"next_obs/image", "image", STEP_STATE, false},
};

enum { FRAME_RULES = 2 };

typedef struct segment_log {
    const pickle *file;
    arena *memory;
    const logged_step *log;
    size_t count;
    bool *paired; /* for each step, whether it forms a pair with the step before it */
    navpack_error *error;
} segment_log;

/* Returns an attribute of a state, or NULL. The state may be a pickled DroneState, a dict with the
 * same keys, or a bare vector, which counts as the attribute "state". */
static const value *attribute_of(const value *state, const char *name)
{
    const pickle_node *node = pickle_node_of(state);
    if (ndarray_is(state) || value_is(state, VALUE_LIST))
        return strcmp(name, "state") == 0 ? state : NULL;
    return value_find(node && node->kind == PICKLE_CALL ? node->call.state : state, name);
}

static navpack_status read_number(const segment_log *steps, const value *item, double *out)
{
    TRY(ndarray_simplify(steps->file, item, steps->error));
    if (!value_is(item, VALUE_BOOL))
        TRY(value_expect(item, VALUE_NUMBER, steps->error));
    *out = item->real;
    return NAVPACK_OK;
}

/* Reads a value that is not a NumPy array. It becomes float64, or a bool for "done". */
static navpack_status read_plain(const segment_log *steps, const column_rule *rule,
                                 const value *item, field *form, const void **row)
{
    const bool is_list = value_is(item, VALUE_LIST) && item->count > 0 && rule->key != STEP_DONE;
    const size_t count = is_list ? item->count : 1;
    double *numbers = ARENA_NEW(steps->memory, double, count);
    if (!numbers)
        return FAIL_MEMORY(steps->error);
    for (size_t i = 0; i < count; i++)
        TRY(read_number(steps, is_list ? item->items[i] : item, &numbers[i]));
    *form = (field){.dtype = rule->key == STEP_DONE ? NAVPACK_BOOL : NAVPACK_FLOAT64,
                    .ndim = is_list,
                    .shape = {is_list ? (int64_t)count : 0}};
    *row = rule->key != STEP_DONE ? (const void *)numbers : *numbers != 0 ? "\1" : "\0";
    return NAVPACK_OK;
}

static navpack_status read_row(const segment_log *steps, const column_rule *rule,
                               const logged_step *step, field *form, const void **row)
{
    const value *item = rule->attribute ? attribute_of(step->members[rule->key], rule->attribute)
                                        : step->members[rule->key];
    if (!item || item->kind == VALUE_NULL)
        return FAIL_DATA(steps->error, "it has no %s", rule->attribute ? rule->attribute : "value");
    if (!ndarray_is(item))
        return read_plain(steps, rule, item, form, row);
    ndarray array;
    *form = (field){0};
    TRY(ndarray_load(steps->file, item, &array, steps->error));
    if (!ndarray_dtype(&array, &form->dtype) || array.ndim > FIELD_MAX_DIMS || array.count == 0)
        return FAIL_DATA(steps->error, "expected an array of numbers, with up to %d dimensions",
                         FIELD_MAX_DIMS);
    for (; form->ndim < array.ndim; form->ndim++)
        form->shape[form->ndim] = (int64_t)array.shape[form->ndim];
    *row = ndarray_in_c_order(&array, steps->memory);
    return *row ? NAVPACK_OK : FAIL_MEMORY(steps->error);
}

#define TRY_IN_STEP(call, steps, rule, step)                                                       \
    TRY_AT(call, (steps)->error, "step %zu: \"%s\"", (step)->number, drif_step_keys[(rule)->key])

/* One row of a step field, in the type that it has in the rollout. */
typedef struct step_row {
    const logged_step *step;
    const void *data;
    navpack_dtype dtype;
} step_row;

/* Reads a row, and widens the type of `form` if the row needs that. DRIF's stop action, for
 * example, is int64 while the other actions are float64. */
static navpack_status fit_row(const segment_log *steps, const column_rule *rule, field *form,
                              step_row *row)
{
    field row_form;
    TRY(read_row(steps, rule, row->step, &row_form, &row->data));
    if (!field_same_shape(&row_form, form))
        return FAIL_DATA(steps->error, "its type or shape is not that of the segment's first step");
    row->dtype = row_form.dtype;
    form->dtype = dtype_promote(form->dtype, row_form.dtype);
    return NAVPACK_OK;
}

static navpack_status check_size(const segment_log *steps, const column_rule *rule,
                                 const field *form, uint64_t length)
{
    if (length > LIMIT_FILE_BYTES / field_row_bytes(form))
        return FAIL_DATA(steps->error, "a segment's \"%s\" passes the limit of %zu bytes",
                         rule->name, LIMIT_FILE_BYTES);
    return NAVPACK_OK;
}

static navpack_status join_rows(const segment_log *steps, const column_rule *rule,
                                const step_row *rows, uint64_t length, step_array *out)
{
    const navpack_dtype dtype = out->form.dtype;
    const size_t row_bytes = field_row_bytes(&out->form);
    TRY(check_size(steps, rule, &out->form, length));
    char *destination = arena_alloc(steps->memory, length, row_bytes);
    if (!destination)
        return FAIL_MEMORY(steps->error);
    out->bytes = (span){destination, length * row_bytes};
    for (const step_row *row = rows; row < rows + length; row++, destination += row_bytes) {
        if (!dtype_widen(destination, dtype, row->data, row->dtype, row_bytes / dtype_size(dtype)))
            return FAIL_DATA(
                steps->error,
                "step %zu: \"%s\": other steps have floats, which cannot hold its integers",
                row->step->number, drif_step_keys[rule->key]);
    }
    return NAVPACK_OK;
}

/* Makes one step field. The type and shape start as those of the first step, so that a segment of
 * one step, which has no rows, has them too. */
static navpack_status gather(const segment_log *steps, const column_rule *rule, uint64_t length,
                             step_array *out)
{
    const void *first;
    step_row *rows = ARENA_NEW(steps->memory, step_row, length), *row = rows;
    if (!rows)
        return FAIL_MEMORY(steps->error);
    TRY_IN_STEP(read_row(steps, rule, steps->log, &out->form, &first), steps, rule, steps->log);
    TRY(check_size(steps, rule, &out->form, length));
    for (size_t i = 1; i < steps->count; i++) {
        if (!steps->paired[i])
            continue;
        row->step = &steps->log[i - rule->before];
        TRY_IN_STEP(fit_row(steps, rule, &out->form, row), steps, rule, row->step);
        row++;
    }
    snprintf(out->form.name, sizeof out->form.name, "%s", rule->name);
    return join_rows(steps, rule, rows, length, out);
}

/* Returns true if a step directly followed the one before it in `log`. If a segment was flown
 * twice, the last step of the first flight and the first step of the second are not a pair. */
static bool follows(const segment_log *steps, const logged_step *step)
{
    const value *done = step[-1].members[STEP_DONE];
    const bool ended = ndarray_simplify(steps->file, done, NULL) == NAVPACK_OK && done &&
                       done->whole && done->integer;
    return !ended && step[-1].number + 1 == step->number && step[-1].part == step->part;
}

navpack_status drif_steps(const pickle *file, arena *memory, const logged_step *log, size_t count,
                          bool frames, step_set *out, navpack_error *error)
{
    const segment_log steps = {file, memory, log, count, ARENA_NEW(memory, bool, count), error};
    step_array *arrays = ARENA_NEW(memory, step_array, COUNT_OF(rules));
    if (!steps.paired || !arrays)
        return FAIL_MEMORY(error);
    *out = (step_set){.arrays = arrays, .count = COUNT_OF(rules) - (frames ? 0 : FRAME_RULES)};
    for (size_t i = 1; i < count; i++) {
        steps.paired[i] = follows(&steps, &log[i]);
        out->length += steps.paired[i];
    }
    for (size_t i = 0; i < out->count; i++)
        TRY(gather(&steps, &rules[i], out->length, &arrays[i]));
    return NAVPACK_OK;
}
