#include "reader/batch_job.h"

#include <stdlib.h>

#include "reader/collate.h"
#include "reader/layer_tensors.h"
#include "reader/map_tensor.h"
#include "reader/mask_tensors.h"
#include "reader/step_tensors.h"
#include "reader/transform.h"

/* A task loads this many samples, or as many as have this much of masks. Views take longer. */
enum { MAX_ROWS_PER_TASK = 32, VIEWS_PER_TASK = 4 };
#define TASK_MASK_BYTES MIB

/* A smaller batch may still be in the processor's cache when the trainer takes it. */
#define STREAMED_BATCH_PIXELS (2 * MIB)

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
    if (config->outputs.has_masks)
        mask_tensors_fill(job, number);
    if (config->tiled_maps)
        TRY(map_tensor_fill_from_tiles(job, number, scratch, error));
    if (config->outputs.has_layers)
        TRY(layer_tensors_fill(job, number, scratch, error));
    return config->outputs.has_steps ? step_tensors_fill(job, number, scratch, error) : NAVPACK_OK;
}

static navpack_status make_rows(const batch_job *job, size_t task, thread_scratch *scratch,
                                navpack_error *error)
{
    const size_t first = task * job->rows_per_task;
    for (size_t row = first; row < MIN(first + job->rows_per_task, job->row_count); row++)
        TRY(make_row(job, row, scratch, error));
    return NAVPACK_OK;
}

static navpack_status run_task(void *argument, size_t task, int thread, navpack_error *error)
{
    const batch_job *job = argument;
    thread_scratch *scratch = &job->context->scratch[thread];
    const navpack_status status =
        (job->maps.run_count ? map_tensor_fill : make_rows)(job, task, scratch, error);
    dataset_rest_cursor(scratch->cursor);
    return status;
}

static navpack_status finish_round(void *argument, size_t *more_tasks, navpack_error *error)
{
    batch_job *job = argument;
    if (job->maps.run_count)
        return NAVPACK_OK;
    TRY(collate(job, error));
    return job->context->config->whole_maps ? map_tensor_plan(job, more_tasks, error) : NAVPACK_OK;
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
    const reader_config *config = context->config;
    const output_list *outputs = &config->outputs;
    navpack_batch_release(batch_job_take(job));
    job->batch = batch_new((int64_t)rows, outputs->count);
    if (!job->data)
        job->data = calloc(outputs->count + 1, sizeof *job->data);
    if (!job->batch || !job->data || !reserve_rows(job, rows))
        return FAIL_MEMORY(error);
    const size_t pixels = (size_t)config->mask.size * (size_t)config->mask.size;
    const size_t fitting = outputs_have(outputs, OUTPUT_MASK) ? TASK_MASK_BYTES / pixels : rows;
    job->context = context;
    job->row_count = rows;
    job->rows_per_task = CLAMP(fitting, 1, context->tiles ? VIEWS_PER_TASK : MAX_ROWS_PER_TASK);
    job->streams = config->kernels.streams && rows * pixels >= STREAMED_BATCH_PIXELS;
    job->tasks = (pool_job){.run = run_task,
                            .finish = finish_round,
                            .context = job,
                            .tasks = DIVIDE_UP(rows, job->rows_per_task)};
    return NAVPACK_OK;
}

navpack_status batch_job_add_large(batch_job *job, const output *tensor, navpack_tensor form,
                                   navpack_error *error)
{
    const reader_config *config = job->context->config;
    const navpack_allocator *allocator = &config->options.allocator;
    /* An epoch's short last batch takes the memory of a full one, which can then be reused. */
    const int64_t usual_rows = MIN(config->options.batch_size, (int64_t)config->candidates);
    const size_t bytes = batch_tensor_bytes(&form, output_is_steps(tensor) ? 0 : usual_rows);
    tensor_buffer *memory = allocator->allocate ? tensor_buffer_borrow(allocator, bytes)
                                                : tensor_buffer_take(job->context->buffers, bytes);
    if (!memory)
        return FAIL(error, NAVPACK_ERROR_MEMORY,
                    "out of memory for the \"%s\" of another batch; lower prefetch (%d) or "
                    "batch_size, or keep fewer batches",
                    tensor->name, config->options.prefetch);
    form.name = tensor->name;
    *batch_job_data(job, tensor) = batch_add(job->batch, &form, memory);
    if ((uintptr_t)memory->data % sizeof(double) != 0)
        return FAIL_USAGE(error, "the allocator gave memory that is not aligned to 8 bytes");
    return NAVPACK_OK;
}

navpack_status batch_job_reserve(batch_job *job, navpack_error *error)
{
    TRY(map_tensor_reserve(job, error));
    TRY(mask_tensors_reserve(job, error));
    TRY(layer_tensors_reserve(job, error));
    return step_tensors_reserve(job, error);
}

navpack_status batch_job_run(batch_job *job, navpack_error *error)
{
    for (size_t tasks = job->tasks.tasks; tasks > 0;) {
        for (size_t task = 0; task < tasks; task++)
            TRY(run_task(job, task, job->context->config->options.threads, error));
        tasks = 0;
        TRY(finish_round(job, &tasks, error));
    }
    return NAVPACK_OK;
}

navpack_batch *batch_job_take(batch_job *job)
{
    navpack_batch *batch = job->batch;
    map_tensor_reset(job);
    job->batch = NULL;
    return batch;
}

void batch_job_free(batch_job *job)
{
    navpack_batch_release(batch_job_take(job));
    arena_free(&job->maps.memory);
    for (size_t i = 0; i < job->row_capacity; i++)
        arena_free(&job->rows[i].memory);
    free(job->rows);
    free(job->data);
    *job = (batch_job){0};
}
