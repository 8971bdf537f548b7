#include "reader/batch_job.h"

#include <stdlib.h>

#include "reader/collate.h"
#include "reader/image_tensors.h"
#include "reader/step_tensors.h"
#include "reader/transform.h"

/* With no map or mask to write, a sample is too little work to be a task of its own. */
enum { LIGHT_ROWS_PER_TASK = 32 };

static navpack_status make_row(const batch_job *job, size_t number, thread_scratch *scratch,
                               navpack_error *error)
{
    const reader_config *config = job->context->config;
    batch_row *row = &job->rows[number];
    arena_reset(&row->memory);
    row->cells = arena_alloc(&row->memory, config->samples->schema->count, sizeof(span));
    if (!row->cells)
        return FAIL_MEMORY(error);
    TRY(dataset_read_sample(scratch->cursor, row->item.sample, config->reads, &row->memory,
                            row->cells, error));
    TRY(transform_row(config, row, scratch, error));
    if (config->outputs.has_images)
        TRY(image_tensors_fill(job, number, scratch, error));
    return config->outputs.has_steps ? step_tensors_fill(job, number, scratch, error) : NAVPACK_OK;
}

static navpack_status run_task(void *argument, size_t task, int thread, navpack_error *error)
{
    const batch_job *job = argument;
    thread_scratch *scratch = &job->context->scratch[thread];
    const size_t first = task * job->rows_per_task;
    const size_t end = MIN(first + job->rows_per_task, job->row_count);
    navpack_status status = NAVPACK_OK;
    for (size_t row = first; row < end && status == NAVPACK_OK; row++)
        status = make_row(job, row, scratch, error);
    dataset_rest_cursor(scratch->cursor);
    return status;
}

static navpack_status finish_job(void *job, navpack_error *error)
{
    return collate(job, error);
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
    assert(rows > 0);
    const output_list *outputs = &context->config->outputs;
    navpack_batch_release(job->batch);
    job->batch = batch_new((int64_t)rows, outputs->count);
    if (!job->data)
        job->data = calloc(outputs->count + 1, sizeof *job->data);
    if (!job->batch || !job->data || !reserve_rows(job, rows))
        return FAIL_MEMORY(error);
    const bool heavy = outputs_have(outputs, OUTPUT_IMAGE) || outputs_have(outputs, OUTPUT_MASK);
    job->context = context;
    job->row_count = rows;
    job->rows_per_task = heavy ? 1 : LIGHT_ROWS_PER_TASK;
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
    free(job->data);
    *job = (batch_job){0};
}
