#include "reader/batch_job.h"

#include "reader/collate.h"
#include "reader/feature_tensors.h"
#include "reader/layer_tensors.h"
#include "reader/mask_tensors.h"
#include "reader/step_tensors.h"
#include "reader/transform.h"

/* A task of the first round loads up to MAX_ROWS_PER_TASK samples, or as many as have
 * TASK_MASK_BYTES of masks. Views from tiles take much longer, so a task makes fewer of those. */
enum { MAX_ROWS_PER_TASK = 32, VIEWS_PER_TASK = 4 };
#define TASK_MASK_BYTES MIB

static navpack_status make_row(const batch_draft *draft, size_t number, thread_scratch *scratch,
                               navpack_error *error)
{
    const reader_config *config = draft->context->config;
    batch_row *row = &draft->rows[number];
    arena_reset(&row->memory);
    row->cells = arena_alloc(&row->memory, config->samples->schema->count, sizeof(span));
    if (!row->cells)
        return FAIL_MEMORY(error);
    TRY(dataset_read_sample(scratch->cursor, row->item.sample, config->reads, &row->memory,
                            row->cells, error));
    TRY(transform_row(config, row, scratch, error));
    if (config->outputs.has_masks)
        mask_tensors_fill(draft, number);
    if (config->tiled_maps)
        TRY(map_tensor_fill_from_tiles(draft, number, scratch, error));
    if (config->outputs.has_layers)
        TRY(layer_tensors_fill(draft, number, scratch, error));
    return config->outputs.has_steps ? step_tensors_fill(draft, number, scratch, error)
                                     : NAVPACK_OK;
}

static navpack_status make_rows(const batch_job *job, size_t task, thread_scratch *scratch,
                                navpack_error *error)
{
    const size_t first = task * job->rows_per_task;
    for (size_t row = first; row < MIN(first + job->rows_per_task, job->draft.row_count); row++)
        TRY(make_row(&job->draft, row, scratch, error));
    return NAVPACK_OK;
}

/* The tasks of the second round write runs of maps, and after those the features of each row. */
static navpack_status write_large_rows(batch_job *job, size_t task, thread_scratch *scratch,
                                       navpack_error *error)
{
    return task < job->map_tasks ? map_tensor_fill(&job->draft, &job->maps, task, scratch, error)
                                 : feature_tensors_fill(&job->draft, task - job->map_tasks, error);
}

static navpack_status run_task(void *argument, size_t task, int thread, navpack_error *error)
{
    batch_job *job = argument;
    thread_scratch *scratch = &job->draft.context->scratch[thread];
    const navpack_status status = job->is_collated ? write_large_rows(job, task, scratch, error)
                                                   : make_rows(job, task, scratch, error);
    dataset_release_cursor(scratch->cursor);
    storage_reader_release(&scratch->files);
    return status;
}

static navpack_status finish_round(void *argument, size_t *more_tasks, navpack_error *error)
{
    batch_job *job = argument;
    const reader_config *config = job->draft.context->config;
    if (job->is_collated)
        return NAVPACK_OK;
    TRY(collate(&job->draft, error));
    job->is_collated = true;
    if (config->whole_maps)
        TRY(map_tensor_plan(&job->draft, &job->maps, &job->map_tasks, error));
    if (config->outputs.has_features)
        feature_tensors_fit(&job->draft);
    *more_tasks = job->map_tasks + (config->outputs.has_features ? job->draft.row_count : 0);
    return NAVPACK_OK;
}

navpack_status batch_job_begin(batch_job *job, const reader_context *context, size_t rows,
                               navpack_error *error)
{
    navpack_batch_release(batch_job_take(job));
    TRY(batch_draft_begin(&job->draft, context, rows, error));
    const reader_config *config = context->config;
    const size_t pixels = (size_t)config->mask.size * (size_t)config->mask.size;
    const size_t fitting =
        outputs_have(&config->outputs, OUTPUT_MASK) ? TASK_MASK_BYTES / pixels : rows;
    job->rows_per_task = CLAMP(fitting, 1, context->tiles ? VIEWS_PER_TASK : MAX_ROWS_PER_TASK);
    job->is_collated = false;
    job->map_tasks = 0;
    job->tasks = (pool_job){.run = run_task,
                            .finish = finish_round,
                            .context = job,
                            .tasks = DIVIDE_UP(rows, job->rows_per_task)};
    return NAVPACK_OK;
}

navpack_status batch_job_reserve(batch_job *job, navpack_error *error)
{
    TRY(map_tensor_reserve(&job->draft, error));
    TRY(mask_tensors_reserve(&job->draft, error));
    TRY(layer_tensors_reserve(&job->draft, error));
    TRY(feature_tensors_reserve(&job->draft, error));
    return step_tensors_reserve(&job->draft, error);
}

navpack_status batch_job_run(batch_job *job, navpack_error *error)
{
    for (size_t tasks = job->tasks.tasks; tasks > 0;) {
        for (size_t task = 0; task < tasks; task++)
            TRY(run_task(job, task, job->draft.context->config->options.threads, error));
        tasks = 0;
        TRY(finish_round(job, &tasks, error));
    }
    return NAVPACK_OK;
}

navpack_batch *batch_job_take(batch_job *job)
{
    navpack_batch *batch = job->draft.batch;
    map_tensor_reset(&job->draft, &job->maps);
    job->draft.batch = NULL;
    return batch;
}

void batch_job_free(batch_job *job)
{
    navpack_batch_release(batch_job_take(job));
    arena_free(&job->maps.memory);
    batch_draft_free(&job->draft);
    *job = (batch_job){0};
}
