/* One batch in the making, as a job for the thread pool. Its tasks load a few samples each and
 * draw their pictures in place; whichever thread ends last collates the small tensors, whose
 * shapes depend on all the samples. */
#ifndef READER_ASSEMBLY_H
#define READER_ASSEMBLY_H

#include "base/pool.h"
#include "pack/cursor.h"
#include "pack/map_file.h"
#include "reader/batch.h"
#include "reader/selection.h"

typedef struct thread_scratch {
    map_scratch map;
    slab *pixels;
    buffer sums;
    buffer canvas;
    buffer runs;
    buffer rewritten;
    buffer steps;
    tokenized text;
} thread_scratch;

/* What all of a reader's batches are made with. */
typedef struct workshop {
    const plan *reading;
    block_cache *cache;
    map_ledger *ledger;
    slab_pool *slabs;
    thread_scratch *scratch; /* for each thread of the pool, and then for the caller's */
} workshop;

/* May be closed whether or not this succeeds. */
MUST_USE navpack_status workshop_open(workshop *shop, const plan *reading, navpack_error *error);
void workshop_close(workshop *shop);

typedef struct batch_row {
    selected item;
    bool valid;
    symmetry change;
    const uint8_t *pixels; /* if not NULL, the map, in place of the pack's */
    arena memory;
    span cells[STANDARD_FIELDS]; /* those that the plan reads */
} batch_row;

/* Zero it to start. It can make one batch after another. */
typedef struct assembly {
    pool_job job;
    const workshop *shop;
    batch_row *rows;
    size_t row_count;
    size_t row_capacity;
    size_t rows_per_task;
    navpack_batch *batch;
    uint8_t *pictures[OUTPUT_PATH_PATCHES + 1]; /* the data of those tensors, or NULL */
    size_t step_width;                          /* rows of each step tensor for one item */
    char *step_data[2 * MOST_FIELDS];
} assembly;

/* Makes room for the rows. The caller sets each one's `item`, `valid` and `change`. */
MUST_USE navpack_status assembly_begin(assembly *work, const workshop *shop, size_t rows,
                                       navpack_error *error);

/* Then takes the memory of the large tensors, which readies the job. */
MUST_USE navpack_status assembly_reserve(assembly *work, navpack_error *error);

/* Does the job on the calling thread, in place of a pool. */
MUST_USE navpack_status assembly_run(assembly *work, navpack_error *error);

/* The same for one row of given cells, whose FIELD_MAP holds pixels. */
MUST_USE navpack_status assembly_run_given(assembly *work, const span *cells, navpack_error *error);

/* Hands over the batch, finished or not. */
navpack_batch *assembly_take(assembly *work);
void assembly_free(assembly *work);

/* The stages, in vary.c, pictures.c, steps.c and collate.c. */
MUST_USE navpack_status vary_row(const plan *reading, batch_row *row, thread_scratch *scratch,
                                 navpack_error *error);
MUST_USE navpack_status pictures_reserve(assembly *work, navpack_error *error);
MUST_USE navpack_status pictures_draw(const assembly *work, size_t number, thread_scratch *scratch,
                                      navpack_error *error);
MUST_USE navpack_status steps_reserve(assembly *work, navpack_error *error);
MUST_USE navpack_status steps_fill(const assembly *work, size_t row, cursor *at,
                                   thread_scratch *scratch, navpack_error *error);
MUST_USE navpack_status collate(const assembly *work, navpack_error *error);

#endif
