#include "reader/assembly.h"

#include <stdlib.h>

/* With no pictures to draw, a sample is too little work to be a task of its own. */
enum { LIGHT_ROWS_PER_TASK = 32, LARGE_TENSORS_PER_BATCH = 3 };

navpack_status workshop_open(workshop *shop, const plan *reading, navpack_error *error)
{
    /* Beside the batches on their way, a trainer's loop holds one or two. */
    const size_t batches = (size_t)reading->options.prefetch + 2;
    *shop = (workshop){
        .reading = reading,
        .cache = block_cache_new(reading->pack),
        .ledger = map_ledger_new(reading->pack),
        .slabs = slab_pool_new(batches * (LARGE_TENSORS_PER_BATCH + reading->step_count)),
        .scratch = calloc((size_t)reading->options.threads + 1, sizeof(thread_scratch)),
    };
    return shop->cache && shop->ledger && shop->slabs && shop->scratch ? NAVPACK_OK
                                                                       : FAIL_MEMORY(error);
}

static void free_scratch(thread_scratch *scratch)
{
    buffer *buffers[] = {&scratch->sums, &scratch->canvas, &scratch->runs, &scratch->rewritten,
                         &scratch->steps};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    slab_release(scratch->pixels);
    map_scratch_free(&scratch->map);
    tokenized_free(&scratch->text);
}

void workshop_close(workshop *shop)
{
    for (int i = 0; shop->scratch && i <= shop->reading->options.threads; i++)
        free_scratch(&shop->scratch[i]);
    free(shop->scratch);
    slab_pool_close(shop->slabs);
    free(shop->ledger);
    block_cache_free(shop->cache);
}

static navpack_status load_row(const plan *reading, cursor *at, batch_row *row,
                               navpack_error *error)
{
    arena_reset(&row->memory);
    TRY(cursor_seek(at, reading->split, row->item.sample, error));
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        row->cells[id] = span_of("");
        if (reading->reads[id])
            TRY(cursor_cell(at, id, &row->memory, &row->cells[id], error));
    }
    return NAVPACK_OK;
}

static navpack_status make_row(const assembly *work, size_t row, int thread, navpack_error *error)
{
    thread_scratch *scratch = &work->shop->scratch[thread];
    TRY(vary_row(work->shop->reading, &work->rows[row], scratch, error));
    return pictures_draw(work, row, scratch, error);
}

static navpack_status run_task(void *context, size_t task, int thread, navpack_error *error)
{
    assembly *work = context;
    const workshop *shop = work->shop;
    const size_t first = task * work->rows_per_task;
    const size_t end = MIN(first + work->rows_per_task, work->row_count);
    cursor at = cursor_over(shop->cache);
    navpack_status status = NAVPACK_OK;
    for (size_t row = first; row < end && status == NAVPACK_OK; row++) {
        status = load_row(shop->reading, &at, &work->rows[row], error);
        if (status == NAVPACK_OK)
            status = make_row(work, row, thread, error);
        if (status == NAVPACK_OK)
            status = steps_fill(work, row, &at, &shop->scratch[thread], error);
    }
    cursor_release(&at);
    return status;
}

static navpack_status finish_job(void *context, navpack_error *error)
{
    return collate(context, error);
}

static bool reserve_rows(assembly *work, size_t count)
{
    if (count <= work->row_capacity)
        return true;
    batch_row *rows = realloc(work->rows, count * sizeof *rows);
    if (!rows)
        return false;
    memset(rows + work->row_capacity, 0, (count - work->row_capacity) * sizeof *rows);
    work->rows = rows;
    work->row_capacity = count;
    return true;
}

navpack_status assembly_begin(assembly *work, const workshop *shop, size_t rows,
                              navpack_error *error)
{
    const bool *gives = shop->reading->gives;
    navpack_batch_release(work->batch);
    work->batch = batch_new((int64_t)rows, OUTPUTS + shop->reading->step_count);
    if (!work->batch || !reserve_rows(work, rows))
        return FAIL_MEMORY(error);
    work->shop = shop;
    work->row_count = rows;
    work->rows_per_task = gives[OUTPUT_IMAGE] || gives[OUTPUT_PATH_STATE] ? 1 : LIGHT_ROWS_PER_TASK;
    work->job = (pool_job){.run = run_task,
                           .finish = finish_job,
                           .context = work,
                           .tasks = DIVIDE_UP(rows, work->rows_per_task)};
    return NAVPACK_OK;
}

navpack_status assembly_reserve(assembly *work, navpack_error *error)
{
    TRY(pictures_reserve(work, error));
    return steps_reserve(work, error);
}

navpack_status assembly_run(assembly *work, navpack_error *error)
{
    for (size_t task = 0; task < work->job.tasks; task++)
        TRY(run_task(work, task, work->shop->reading->options.threads, error));
    return collate(work, error);
}

navpack_status assembly_run_given(assembly *work, const span *cells, navpack_error *error)
{
    batch_row *row = work->rows;
    row->valid = true;
    row->pixels = cells[FIELD_MAP].data;
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        row->cells[id] =
            (span){arena_copy(&row->memory, cells[id].data, cells[id].size), cells[id].size};
        if (!row->cells[id].data)
            return FAIL_MEMORY(error);
    }
    TRY(assembly_reserve(work, error));
    TRY(make_row(work, 0, 0, error));
    return collate(work, error);
}

navpack_batch *assembly_take(assembly *work)
{
    navpack_batch *batch = work->batch;
    work->batch = NULL;
    return batch;
}

void assembly_free(assembly *work)
{
    navpack_batch_release(work->batch);
    for (size_t i = 0; i < work->row_capacity; i++)
        arena_free(&work->rows[i].memory);
    free(work->rows);
    *work = (assembly){0};
}
