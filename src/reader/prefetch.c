#include "reader/prefetch.h"

#include <stdlib.h>

#include "reader/assembly.h"

typedef struct pending {
    progress_mark at;
    assembly work;
} pending;

struct prefetcher {
    const selection *chosen;
    const order *sequence;
    workshop shop;
    pool *threads; /* started at the first take */
    assembly on_demand;
    progress_mark upcoming; /* the step to submit next */
    size_t oldest;          /* the ring holds `count` submitted steps from here on */
    size_t count;
    size_t capacity;
    pending ring[];
};

navpack_status prefetcher_open(prefetcher **out, const plan *reading, const selection *chosen,
                               const order *sequence, navpack_error *error)
{
    const size_t capacity = (size_t)reading->options.prefetch;
    prefetcher *ahead = calloc(1, sizeof *ahead + capacity * sizeof(pending));
    *out = NULL;
    if (!ahead)
        return FAIL_MEMORY(error);
    ahead->chosen = chosen;
    ahead->sequence = sequence;
    ahead->capacity = capacity;
    const navpack_status status = workshop_open(&ahead->shop, reading, error);
    if (status == NAVPACK_OK)
        *out = ahead;
    else
        prefetcher_close(ahead);
    return status;
}

void prefetcher_close(prefetcher *ahead)
{
    if (!ahead)
        return;
    pool_stop(ahead->threads);
    for (size_t i = 0; i < ahead->capacity; i++)
        assembly_free(&ahead->ring[i].work);
    assembly_free(&ahead->on_demand);
    workshop_close(&ahead->shop);
    free(ahead);
}

block_cache *prefetcher_cache(const prefetcher *ahead)
{
    return ahead->shop.cache;
}

static pending *ring_at(prefetcher *ahead, size_t age)
{
    return &ahead->ring[(ahead->oldest + age) % ahead->capacity];
}

static void aim_row(const prefetcher *ahead, batch_row *row, uint64_t epoch, uint64_t item,
                    bool valid)
{
    const uint64_t augment = ahead->shop.reading->options.augment;
    row->item = selection_item(ahead->chosen, item);
    row->valid = valid;
    const uint64_t chance = augment ? order_chance(ahead->sequence, epoch, row->item.sample) : 0;
    row->change = (symmetry){augment & NAVPACK_AUGMENT_ROTATE ? (int)(chance % 4) : 0,
                             augment & NAVPACK_AUGMENT_FLIP && chance / 4 % 2};
}

static navpack_status submit_upcoming(prefetcher *ahead, navpack_error *error)
{
    const order *sequence = ahead->sequence;
    const progress_mark at = ahead->upcoming;
    const uint64_t step_size = order_step_size(sequence, at.position);
    const uint64_t share = order_own_share(sequence, step_size);
    pending *next = ring_at(ahead, ahead->count);
    TRY(assembly_begin(&next->work, &ahead->shop, MAX(share, 1), error));

    /* A rank with no share repeats the step's first item, so that all ranks stay in step. */
    progress_mark own = {at.epoch, at.position + (share ? sequence->rank : 0)};
    for (size_t row = 0; row < next->work.row_count; row++, own.position += sequence->world_size)
        aim_row(ahead, &next->work.rows[row], at.epoch, order_item(sequence, own), share > 0);
    TRY(assembly_reserve(&next->work, error));
    next->at = at;
    pool_submit(ahead->threads, &next->work.job);
    ahead->count++;
    ahead->upcoming = order_normalize(sequence, (progress_mark){at.epoch, at.position + step_size});
    return NAVPACK_OK;
}

/* Runs on into the next epoch, so that no epoch starts with a wait. */
static navpack_status fill_ring(prefetcher *ahead, navpack_error *error)
{
    while (ahead->count < ahead->capacity)
        TRY(submit_upcoming(ahead, error));
    return NAVPACK_OK;
}

/* The newest goes first, or the threads would turn to it while an older one is cancelled. */
static void drop_ring(prefetcher *ahead)
{
    while (ahead->count > 0) {
        assembly *work = &ring_at(ahead, --ahead->count)->work;
        pool_cancel(ahead->threads, &work->job);
        navpack_batch_release(assembly_take(work));
    }
}

navpack_status prefetcher_take(prefetcher *ahead, progress_mark at, int milliseconds,
                               navpack_batch **batch, navpack_error *error)
{
    if (!ahead->threads)
        TRY(pool_start(&ahead->threads, ahead->shop.reading->options.threads, error));
    pending *oldest = ring_at(ahead, 0);
    if (ahead->count == 0 || oldest->at.epoch != at.epoch || oldest->at.position != at.position) {
        drop_ring(ahead);
        ahead->upcoming = at;
    }
    TRY(fill_ring(ahead, error));

    const navpack_status status = pool_wait(ahead->threads, &oldest->work.job, milliseconds, error);
    if (status == NAVPACK_OK) {
        *batch = assembly_take(&oldest->work);
        ahead->oldest = (ahead->oldest + 1) % ahead->capacity;
        ahead->count--;
        /* A failure here comes again, and is reported, at the next take. */
        fill_ring(ahead, NULL);
    } else if (status != NAVPACK_TIMEOUT) {
        drop_ring(ahead);
    }
    return status;
}

navpack_status prefetcher_fetch(prefetcher *ahead, uint64_t epoch, uint64_t item,
                                navpack_batch **batch, navpack_error *error)
{
    assembly *work = &ahead->on_demand;
    TRY(assembly_begin(work, &ahead->shop, 1, error));
    aim_row(ahead, work->rows, epoch, item, true);
    TRY(assembly_reserve(work, error));
    TRY(assembly_run(work, error));
    *batch = assembly_take(work);
    return NAVPACK_OK;
}
