/* One batch in the making, as a job for the thread pool. Its tasks load a few samples each and
 * draw their pictures in place; whichever thread ends last collates the small tensors, whose
 * shapes depend on all the samples. */
#ifndef READER_BATCH_JOB_H
#define READER_BATCH_JOB_H

#include "os/thread_pool.h"
#include "pack/cursor.h"
#include "pack/map_file.h"
#include "reader/batch.h"
#include "reader/sample_index.h"

typedef struct thread_scratch {
    map_scratch map;
    tensor_buffer *pixels;
    buffer sums;
    buffer canvas;
    buffer runs;
    buffer rewritten;
    buffer steps;
    tokenized text;
} thread_scratch;

/* What all of a reader's batches are made with. */
typedef struct reader_context {
    const reader_config *config;
    block_cache *cache;
    verified_cache *verified;
    tensor_pool *buffers;
    thread_scratch *scratch; /* for each thread of the pool, and then for the caller's */
} reader_context;

/* May be closed whether or not this succeeds. */
MUST_USE navpack_status reader_context_open(reader_context *context, const reader_config *config,
                                            navpack_error *error);
void reader_context_close(reader_context *context);

typedef struct batch_row {
    index_item item;
    bool valid;
    orientation change;
    const uint8_t *pixels; /* if not NULL, the map, in place of the pack's */
    arena memory;
    span cells[STANDARD_FIELDS]; /* those that the plan reads */
} batch_row;

/* Zero it to start. It can make one batch after another. */
typedef struct batch_job {
    pool_job tasks;
    const reader_context *context;
    batch_row *rows;
    size_t row_count;
    size_t row_capacity;
    size_t rows_per_task;
    navpack_batch *batch;
    uint8_t *images[OUTPUT_PATH_PATCHES + 1]; /* the data of those tensors, or NULL */
    size_t step_width;                        /* rows of each step tensor for one item */
    char *step_data[2 * MOST_FIELDS];
} batch_job;

/* Makes room for the rows. The caller sets each one's `item`, `valid` and `change`. */
MUST_USE navpack_status batch_job_begin(batch_job *job, const reader_context *context, size_t rows,
                                        navpack_error *error);

/* Then takes the memory of the large tensors, which readies the job. */
MUST_USE navpack_status batch_job_reserve(batch_job *job, navpack_error *error);

/* Does the job on the calling thread, in place of a pool. */
MUST_USE navpack_status batch_job_run(batch_job *job, navpack_error *error);

/* The same for one row of given cells, whose FIELD_MAP holds pixels. */
MUST_USE navpack_status batch_job_run_given(batch_job *job, const span *cells,
                                            navpack_error *error);

/* Hands over the batch, finished or not. */
navpack_batch *batch_job_take(batch_job *job);
void batch_job_free(batch_job *job);

/* The stages, in vary.c, pictures.c, steps.c and collate.c. */
MUST_USE navpack_status transform_row(const reader_config *config, batch_row *row,
                                      thread_scratch *scratch, navpack_error *error);
MUST_USE navpack_status image_tensors_reserve(batch_job *job, navpack_error *error);
MUST_USE navpack_status image_tensors_draw(const batch_job *job, size_t number,
                                           thread_scratch *scratch, navpack_error *error);
MUST_USE navpack_status step_tensors_reserve(batch_job *job, navpack_error *error);
MUST_USE navpack_status step_tensors_fill(const batch_job *job, size_t row, cursor *at,
                                          thread_scratch *scratch, navpack_error *error);
MUST_USE navpack_status collate(const batch_job *job, navpack_error *error);

#endif
