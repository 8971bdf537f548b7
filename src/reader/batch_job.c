#include "reader/batch_job.h"

#include <stdlib.h>

/* With no pictures to draw, a sample is too little work to be a task of its own. */
enum { LIGHT_ROWS_PER_TASK = 32, LARGE_TENSORS_PER_BATCH = 3 };

navpack_status reader_context_open(reader_context *context, const reader_config *config,
                                   navpack_error *error)
{
    /* Beside the batches on their way, a trainer's loop holds one or two. */
    const size_t batches = (size_t)config->options.prefetch + 2;
    *context = (reader_context){
        .config = config,
        .cache = block_cache_new(config->pack),
        .verified = verified_cache_new(config->pack->map_count),
        .buffers = tensor_pool_new(batches * (LARGE_TENSORS_PER_BATCH + config->step_count)),
        .scratch = calloc((size_t)config->options.threads + 1, sizeof(thread_scratch)),
    };
    return context->cache && context->verified && context->buffers && context->scratch
               ? NAVPACK_OK
               : FAIL_MEMORY(error);
}

static void free_scratch(thread_scratch *scratch)
{
    buffer *buffers[] = {&scratch->sums, &scratch->canvas, &scratch->runs, &scratch->rewritten,
                         &scratch->steps};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    tensor_buffer_release(scratch->pixels);
    map_scratch_free(&scratch->map);
    tokenized_free(&scratch->text);
}

void reader_context_close(reader_context *context)
{
    for (int i = 0; context->scratch && i <= context->config->options.threads; i++)
        free_scratch(&context->scratch[i]);
    free(context->scratch);
    tensor_pool_close(context->buffers);
    free(context->verified);
    block_cache_free(context->cache);
}

static navpack_status load_row(const reader_config *config, cursor *at, batch_row *row,
                               navpack_error *error)
{
    arena_reset(&row->memory);
    TRY(cursor_seek(at, config->split, row->item.sample, error));
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        row->cells[id] = span_of("");
        if (config->reads[id])
            TRY(cursor_cell(at, id, &row->memory, &row->cells[id], error));
    }
    return NAVPACK_OK;
}

static navpack_status make_row(const batch_job *job, size_t row, int thread, navpack_error *error)
{
    thread_scratch *scratch = &job->context->scratch[thread];
    TRY(transform_row(job->context->config, &job->rows[row], scratch, error));
    return image_tensors_draw(job, row, scratch, error);
}

static navpack_status run_task(void *argument, size_t task, int thread, navpack_error *error)
{
    batch_job *job = argument;
    const reader_context *context = job->context;
    const size_t first = task * job->rows_per_task;
    const size_t end = MIN(first + job->rows_per_task, job->row_count);
    cursor at = cursor_over(context->cache);
    navpack_status status = NAVPACK_OK;
    for (size_t row = first; row < end && status == NAVPACK_OK; row++) {
        status = load_row(context->config, &at, &job->rows[row], error);
        if (status == NAVPACK_OK)
            status = make_row(job, row, thread, error);
        if (status == NAVPACK_OK)
            status = step_tensors_fill(job, row, &at, &context->scratch[thread], error);
    }
    cursor_release(&at);
    return status;
}

static navpack_status finish_job(void *argument, navpack_error *error)
{
    return collate(argument, error);
}

static bool reserve_rows(batch_job *job, size_t count)
{
    if (count <= job->row_capacity)
        return true;
    batch_row *rows = realloc(job->rows, count * sizeof *rows);
    if (!rows)
        return false;
    memset(rows + job->row_capacity, 0, (count - job->row_capacity) * sizeof *rows);
    job->rows = rows;
    job->row_capacity = count;
    return true;
}

navpack_status batch_job_begin(batch_job *job, const reader_context *context, size_t rows,
                               navpack_error *error)
{
    const bool *gives = context->config->gives;
    navpack_batch_release(job->batch);
    job->batch = batch_new((int64_t)rows, OUTPUTS + context->config->step_count);
    if (!job->batch || !reserve_rows(job, rows))
        return FAIL_MEMORY(error);
    job->context = context;
    job->row_count = rows;
    job->rows_per_task = gives[OUTPUT_IMAGE] || gives[OUTPUT_PATH_STATE] ? 1 : LIGHT_ROWS_PER_TASK;
    job->tasks = (pool_job){.run = run_task,
                            .finish = finish_job,
                            .context = job,
                            .tasks = DIVIDE_UP(rows, job->rows_per_task)};
    return NAVPACK_OK;
}

navpack_status batch_job_reserve(batch_job *job, navpack_error *error)
{
    TRY(image_tensors_reserve(job, error));
    return step_tensors_reserve(job, error);
}

navpack_status batch_job_run(batch_job *job, navpack_error *error)
{
    for (size_t task = 0; task < job->tasks.tasks; task++)
        TRY(run_task(job, task, job->context->config->options.threads, error));
    return collate(job, error);
}

navpack_status batch_job_run_given(batch_job *job, const span *cells, navpack_error *error)
{
    batch_row *row = job->rows;
    row->valid = true;
    row->pixels = cells[FIELD_MAP].data;
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        row->cells[id] =
            (span){arena_copy(&row->memory, cells[id].data, cells[id].size), cells[id].size};
        if (!row->cells[id].data)
            return FAIL_MEMORY(error);
    }
    TRY(batch_job_reserve(job, error));
    TRY(make_row(job, 0, 0, error));
    return collate(job, error);
}

navpack_batch *batch_job_take(batch_job *job)
{
    navpack_batch *batch = job->batch;
    job->batch = NULL;
    return batch;
}

void batch_job_free(batch_job *job)
{
    navpack_batch_release(job->batch);
    for (size_t i = 0; i < job->row_capacity; i++)
        arena_free(&job->rows[i].memory);
    free(job->rows);
    *job = (batch_job){0};
}
