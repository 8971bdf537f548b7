#include "reader/step_tensors.h"

#include "base/dtype.h"

static navpack_dtype dtype_of(const output *out, const field *column)
{
    return out->scaled.scale ? stats_scaled_type(column->dtype) : column->dtype;
}

navpack_status step_tensors_reserve(batch_draft *draft, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    draft->step_width = config->window_size ? (size_t)config->window_size : config->static_steps;
    for (size_t row = 0; row < draft->row_count && !config->window_size; row++)
        draft->step_width = MAX(draft->step_width, draft->rows[row].item.steps);

    FOR_EACH_OUTPUT (out, &config->outputs) {
        if (!output_is_steps(out))
            continue;
        const bool is_goal = out->kind == OUTPUT_GOAL_STEP;
        const field *column = &config->samples->schema->fields[out->field];
        navpack_tensor form = {
            out->name,
            NULL,
            dtype_of(out, column),
            is_goal ? 1 : 2,
            {(int64_t)draft->row_count, is_goal ? 0 : (int64_t)draft->step_width}};
        for (int axis = 0; axis < column->ndim; axis++)
            form.shape[form.ndim++] = column->shape[axis];
        TRY(batch_draft_add_large(draft, out, form, error));
    }
    return NAVPACK_OK;
}

static navpack_status read_steps(const output *wanted, uint64_t sample, step_range steps,
                                 thread_scratch *scratch, char *out, navpack_error *error)
{
    if (!wanted->scaled.scale)
        return dataset_read_steps(scratch->cursor, sample, wanted->field, steps, out, error);
    const field *column = &scratch->cursor->samples->schema->fields[wanted->field];
    buffer_clear(&scratch->steps);
    void *stored = buffer_extend(&scratch->steps, steps.count * field_row_bytes(column));
    if (!stored)
        return FAIL_MEMORY(error);
    TRY(dataset_read_steps(scratch->cursor, sample, wanted->field, steps, stored, error));
    stats_apply(&wanted->scaled, out, stored, column->dtype, steps.count);
    return NAVPACK_OK;
}

static navpack_status fill_one(const batch_draft *draft, const output *wanted, size_t row,
                               thread_scratch *scratch, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    const bool is_goal = wanted->kind == OUTPUT_GOAL_STEP;
    const field *column = &config->samples->schema->fields[wanted->field];
    const index_item *item = &draft->rows[row].item;
    const size_t bytes =
        field_row_bytes(column) / dtype_size(column->dtype) * dtype_size(dtype_of(wanted, column));
    const size_t width = is_goal ? 1 : draft->step_width;
    char *out = *batch_draft_data(draft, wanted) + row * width * bytes;

    const navpack_window *window = &config->options.window;
    const int64_t goal = (int64_t)item->steps - (window->pad_seq_length ? 1 : window->seq_length);
    const int64_t first = is_goal ? goal : item->first_step;
    const size_t before = (size_t)MAX(-first, 0);
    const step_range real = {item->steps, (uint64_t)MAX(first, 0),
                             MIN(width - before, item->steps - (uint64_t)MAX(first, 0))};
    TRY(read_steps(wanted, item->sample, real, scratch, out + before * bytes, error));

    for (size_t step = 0; step < before; step++)
        memcpy(out + step * bytes, out + before * bytes, bytes);
    for (size_t step = before + real.count; step < width; step++) {
        if (config->window_size)
            memcpy(out + step * bytes, out + (step - 1) * bytes, bytes);
        else
            memset(out + step * bytes, 0, bytes);
    }
    return NAVPACK_OK;
}

navpack_status step_tensors_fill(const batch_draft *draft, size_t row, thread_scratch *scratch,
                                 navpack_error *error)
{
    FOR_EACH_OUTPUT (tensor, &draft->context->config->outputs) {
        if (output_is_steps(tensor))
            TRY(fill_one(draft, tensor, row, scratch, error));
    }
    return NAVPACK_OK;
}
