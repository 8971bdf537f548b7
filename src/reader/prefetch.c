#include "reader/prefetch.h"

#include <stdlib.h>

#include "reader/batch_job.h"

typedef struct pending {
    sampler_position at;
    batch_job job;
} pending;

struct prefetcher {
    const sample_index *index;
    const sampler *order;
    reader_context context;
    thread_pool *threads; /* started at the first take */
    batch_job on_demand;
    sampler_position upcoming; /* the step to submit next */
    size_t oldest; /* the ring holds `count` submitted training steps, starting at this index */
    size_t count;
    size_t capacity;
    pending ring[];
};

navpack_status prefetcher_open(prefetcher **out, const reader_config *config,
                               const sample_index *index, const sampler *order,
                               navpack_error *error)
{
    const size_t capacity = (size_t)config->options.prefetch;
    prefetcher *ahead = calloc(1, sizeof *ahead + capacity * sizeof(pending));
    *out = NULL;
    if (!ahead)
        return FAIL_MEMORY(error);
    ahead->index = index;
    ahead->order = order;
    ahead->capacity = capacity;
    const navpack_status status = reader_context_open(&ahead->context, config, error);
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
        batch_job_free(&ahead->ring[i].job);
    batch_job_free(&ahead->on_demand);
    reader_context_close(&ahead->context);
    free(ahead);
}

static pending *ring_at(prefetcher *ahead, size_t age)
{
    return &ahead->ring[(ahead->oldest + age) % ahead->capacity];
}

static void choose_sample(const prefetcher *ahead, batch_row *row, sampler_draw drawn, bool valid)
{
    const uint64_t augment = ahead->context.config->options.augment;
    row->item = sample_index_item(ahead->index, drawn.item);
    row->origin = dataset_origin(ahead->context.config->samples, row->item.sample);
    row->valid = valid;
    row->is_random = true;
    row->random_bits = sampler_random_bits(ahead->order, drawn.round, row->item.sample);
    row->change = (orientation){augment & NAVPACK_AUGMENT_ROTATE ? (int)(row->random_bits % 4) : 0,
                                augment & NAVPACK_AUGMENT_FLIP && row->random_bits / 4 % 2};
    row->pose = (row_pose){0};
}

static void set_pose(batch_row *row, const fetch_request *request, size_t number)
{
    row->is_random = false;
    row->change = (orientation){0};
    row->pose = (row_pose){request->positions ? &request->positions[2 * number] : NULL,
                           request->headings ? &request->headings[number] : NULL};
}

static navpack_status submit_upcoming(prefetcher *ahead, navpack_error *error)
{
    const sampler *order = ahead->order;
    const sampler_position at = ahead->upcoming;
    const uint64_t step_size = sampler_step_size(order, at.position);
    const sampler_rows own_rows = sampler_own_rows(order, step_size);
    pending *next = ring_at(ahead, ahead->count);
    TRY(batch_job_begin(&next->job, &ahead->context, own_rows.count, error));
    for (uint64_t row = 0, offset = own_rows.first; row < own_rows.count;
         row++, offset += own_rows.stride) {
        const bool valid = offset < step_size;
        const sampler_position drawn = {at.epoch, at.position + (valid ? offset : 0)};
        choose_sample(ahead, &next->job.draft.rows[row], sampler_draw_at(order, drawn), valid);
    }
    TRY(batch_job_reserve(&next->job, error));
    next->at = at;
    pool_submit(ahead->threads, &next->job.tasks);
    ahead->count++;
    ahead->upcoming =
        sampler_normalize(order, (sampler_position){at.epoch, at.position + step_size});
    return NAVPACK_OK;
}

/* Prefetching continues into the next epoch, so that an epoch does not start with a wait. */
static navpack_status fill_ring(prefetcher *ahead, navpack_error *error)
{
    while (ahead->count < ahead->capacity)
        TRY(submit_upcoming(ahead, error));
    return NAVPACK_OK;
}

/* Cancels the newest job first. Otherwise the threads would start on it while an older job was
 * being cancelled. */
static void drop_ring(prefetcher *ahead)
{
    while (ahead->count > 0) {
        batch_job *job = &ring_at(ahead, --ahead->count)->job;
        pool_cancel(ahead->threads, &job->tasks);
        navpack_batch_release(batch_job_take(job));
    }
}

static navpack_status start_threads(prefetcher *ahead, navpack_error *error)
{
    return ahead->threads
               ? NAVPACK_OK
               : pool_start(&ahead->threads, ahead->context.config->options.threads, error);
}

navpack_status prefetcher_take(prefetcher *ahead, sampler_position at, int milliseconds,
                               navpack_batch **batch, navpack_error *error)
{
    TRY(start_threads(ahead, error));
    pending *oldest = ring_at(ahead, 0);
    if (ahead->count == 0 || oldest->at.epoch != at.epoch || oldest->at.position != at.position) {
        drop_ring(ahead);
        ahead->upcoming = at;
    }
    TRY(fill_ring(ahead, error));

    const navpack_status status =
        pool_wait(ahead->threads, &oldest->job.tasks, milliseconds, error);
    if (status == NAVPACK_OK) {
        *batch = batch_job_take(&oldest->job);
        ahead->oldest = (ahead->oldest + 1) % ahead->capacity;
        ahead->count--;
        /* If this fails, it fails again at the next call, which reports the error. */
        fill_ring(ahead, NULL);
    } else if (status != NAVPACK_TIMEOUT) {
        drop_ring(ahead);
    }
    return status;
}

navpack_status prefetcher_fetch(prefetcher *ahead, uint64_t epoch, const fetch_request *request,
                                navpack_batch **batch, navpack_error *error)
{
    const reader_config *config = ahead->context.config;
    batch_job *job = &ahead->on_demand;
    TRY(batch_job_begin(job, &ahead->context, request->count, error));
    for (size_t row = 0; row < request->count; row++) {
        const sampler_position at = {epoch, request->items[row]};
        choose_sample(ahead, &job->draft.rows[row],
                      request->as_drawn ? sampler_draw_at(ahead->order, at)
                                        : (sampler_draw){at.position, epoch},
                      true);
        if (request->positions || request->headings)
            set_pose(&job->draft.rows[row], request, row);
    }
    TRY(batch_job_reserve(job, error));
    if (request->count == 1 || config->workers > 1 || config->options.threads == 1) {
        TRY(batch_job_run(job, error));
    } else {
        TRY(start_threads(ahead, error));
        pool_submit(ahead->threads, &job->tasks);
        TRY(pool_wait(ahead->threads, &job->tasks, -1, error));
    }
    *batch = batch_job_take(job);
    return NAVPACK_OK;
}
