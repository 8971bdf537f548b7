/* Makes the next few batches ahead of time. The prefetcher owns all of a reader's threads and
 * locks, so a forked child can abandon it whole and open another. */
#ifndef READER_PREFETCH_H
#define READER_PREFETCH_H

#include "reader/sample_index.h"
#include "reader/sampler.h"

typedef struct prefetcher prefetcher;

/* The config, the index and the sampler must outlive the prefetcher. */
MUST_USE navpack_status prefetcher_open(prefetcher **out, const reader_config *config,
                                        const sample_index *index, const sampler *order,
                                        navpack_error *error);

/* Accepts NULL. */
void prefetcher_close(prefetcher *ahead);

/* Waits for the batch of the training step that starts at `at`. That step must exist. If it is not
 * the step that was prefetched, the prefetched batches are dropped. A negative time waits for
 * ever. */
MUST_USE navpack_status prefetcher_take(prefetcher *ahead, sampler_position at, int milliseconds,
                                        navpack_batch **batch, navpack_error *error);

typedef struct fetch_request {
    const uint64_t *items;
    size_t count;                       /* at least 1 */
    const double *positions, *headings; /* optional; see navpack_reader_take */
    bool as_drawn; /* `items` are positions in the epoch's order, and not item numbers */
} fetch_request;

/* Makes a batch of any items, at once. The pool's threads help, unless there is only one item or
 * this process is one of several DataLoader workers. */
MUST_USE navpack_status prefetcher_fetch(prefetcher *ahead, uint64_t epoch,
                                         const fetch_request *request, navpack_batch **batch,
                                         navpack_error *error);

#endif
