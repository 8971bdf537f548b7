/* One batch in the making, as a job for the thread pool. Its first tasks load a few samples each,
 * and write their masks, steps and whatever comes from tiles. Whichever thread ends last collates
 * the small tensors, whose shapes depend on all the samples. Then a second round of tasks writes
 * the whole maps. */
#ifndef READER_BATCH_JOB_H
#define READER_BATCH_JOB_H

#include "os/thread_pool.h"
#include "reader/batch.h"
#include "reader/context.h"
#include "reader/row.h"

/* For map_tensor.c. */
typedef struct map_plan {
    uint8_t *data;
    struct map_run *runs;
    size_t run_count; /* 0 until all rows are loaded */
    size_t runs_per_task;
    arena memory;
} map_plan;

/* Zero it to start. It can make one batch after another. */
typedef struct batch_job {
    pool_job tasks;
    const reader_context *context;
    batch_row *rows;
    size_t row_count;
    size_t row_capacity;
    size_t rows_per_task;
    size_t step_width; /* rows of each step tensor for one item */
    bool streams; /* the batch is so large that writing it past the processor's cache is faster */
    map_plan maps;
    navpack_batch *batch;
    char **data; /* for each of the config's outputs that is large, its tensor's elements */
} batch_job;

/* Makes room for the rows. The caller sets each one's members up to `pose`. */
MUST_USE navpack_status batch_job_begin(batch_job *job, const reader_context *context, size_t rows,
                                        navpack_error *error);

/* Then takes the memory of the large tensors, after which `tasks` can be submitted. */
MUST_USE navpack_status batch_job_reserve(batch_job *job, navpack_error *error);

/* Does the tasks on the calling thread, in place of a pool. */
MUST_USE navpack_status batch_job_run(batch_job *job, navpack_error *error);

/* Hands over the batch, finished or not. */
navpack_batch *batch_job_take(batch_job *job);
void batch_job_free(batch_job *job);

/* Adds a large output to the batch, with the type and shape of `form`. */
MUST_USE navpack_status batch_job_add_large(batch_job *job, const output *tensor,
                                            navpack_tensor form, navpack_error *error);

/* Where a large output's elements are. */
static inline char **batch_job_data(const batch_job *job, const output *tensor)
{
    return &job->data[tensor - job->context->config->outputs.items];
}

#endif
