/* A batch's step tensors. A window's positions before its episode's start or after its end repeat
 * the nearest step; a whole episode is padded with zeros. */
#include "pack/steps.h"

#include "base/dtype.h"
#include "reader/batch_job.h"

static navpack_dtype dtype_of(const step_output *out, const field *column)
{
    return out->scaled.scale ? stats_scaled_type(column->dtype) : column->dtype;
}

navpack_status step_tensors_reserve(batch_job *job, navpack_error *error)
{
    const reader_config *config = job->context->config;
    job->step_width = (size_t)config->window_size;
    for (size_t row = 0; row < job->row_count && !config->window_size; row++)
        job->step_width = MAX(job->step_width, job->rows[row].item.steps);

    for (size_t i = 0; i < config->step_count; i++) {
        const step_output *out = &config->steps[i];
        const field *column = &config->pack->schema.fields[out->field];
        navpack_tensor form = {
            out->name,
            NULL,
            dtype_of(out, column),
            out->is_goal ? 1 : 2,
            {(int64_t)job->row_count, out->is_goal ? 0 : (int64_t)job->step_width}};
        for (int axis = 0; axis < column->ndim; axis++)
            form.shape[form.ndim++] = column->shape[axis];
        job->step_data[i] = batch_add(job->batch, job->context->buffers, &form, 0, 0);
        if (!job->step_data[i])
            return FAIL_MEMORY(error);
    }
    return NAVPACK_OK;
}

static navpack_status read_steps(cursor *at, const step_output *wanted, uint64_t length,
                                 row_range steps, buffer *scratch, char *out, navpack_error *error)
{
    if (!wanted->scaled.scale)
        return steps_read(at, wanted->field, length, steps, out, error);
    const field *column = &cursor_pack(at)->schema.fields[wanted->field];
    buffer_clear(scratch);
    void *stored = buffer_extend(scratch, steps.count * field_row_bytes(column));
    TRY(stored ? steps_read(at, wanted->field, length, steps, stored, error) : FAIL_MEMORY(error));
    stats_apply(&wanted->scaled, out, stored, column->dtype, steps.count);
    return NAVPACK_OK;
}

static navpack_status fill_one(const batch_job *job, size_t number, size_t row, cursor *at,
                               buffer *scratch, navpack_error *error)
{
    const reader_config *config = job->context->config;
    const step_output *wanted = &config->steps[number];
    const field *column = &config->pack->schema.fields[wanted->field];
    const index_item *item = &job->rows[row].item;
    const size_t bytes =
        field_row_bytes(column) / dtype_size(column->dtype) * dtype_size(dtype_of(wanted, column));
    const size_t width = wanted->is_goal ? 1 : job->step_width;
    char *out = job->step_data[number] + row * width * bytes;

    const navpack_window *window = &config->options.window;
    const int64_t goal = (int64_t)item->steps - (window->pad_seq_length ? 1 : window->seq_length);
    const int64_t first = wanted->is_goal ? goal : item->first_step;
    const size_t before = (size_t)MAX(-first, 0);
    const row_range real = {(uint64_t)MAX(first, 0),
                            MIN(width - before, item->steps - (uint64_t)MAX(first, 0))};
    TRY(read_steps(at, wanted, item->steps, real, scratch, out + before * bytes, error));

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

navpack_status step_tensors_fill(const batch_job *job, size_t row, cursor *at,
                                 thread_scratch *scratch, navpack_error *error)
{
    for (size_t i = 0; i < job->context->config->step_count; i++)
        TRY(fill_one(job, i, row, at, &scratch->steps, error));
    return NAVPACK_OK;
}
