/* Makes one batch, as a job for the thread pool. The job has two rounds of tasks.
 *
 * In the first round, each task loads a few samples and writes their masks, steps, layers and crops
 * from tiles. The thread that finishes last collates the small tensors, whose shapes depend on all
 * of the samples. In the second round, the tasks write the whole maps and the features. */
#ifndef READER_BATCH_JOB_H
#define READER_BATCH_JOB_H

#include "os/thread_pool.h"
#include "reader/map_tensor.h"

/* It starts zeroed, and can make one batch after another. */
typedef struct batch_job {
    pool_job tasks;
    batch_draft draft;
    bool is_collated;     /* the first round is over */
    size_t map_tasks;     /* in the second round */
    size_t rows_per_task; /* in the first round */
    map_plan maps;        /* of the second round */
} batch_job;

/* Makes room for the rows. The caller then says which sample each of `draft.rows` is. */
MUST_USE navpack_status batch_job_begin(batch_job *job, const reader_context *context, size_t rows,
                                        navpack_error *error);

/* Allocates the large tensors. After this, `tasks` can be submitted to a pool. */
MUST_USE navpack_status batch_job_reserve(batch_job *job, navpack_error *error);

/* Runs the tasks on the calling thread, without a pool. */
MUST_USE navpack_status batch_job_run(batch_job *job, navpack_error *error);

/* Returns the batch, finished or not, or NULL if there is none. The caller releases it. */
navpack_batch *batch_job_take(batch_job *job);
void batch_job_free(batch_job *job);

#endif
