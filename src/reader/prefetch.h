/* Keeps the next few batches in the making. It owns all of a reader's threads and locks, so a
 * forked child can abandon it whole and start another. */
#ifndef READER_PREFETCH_H
#define READER_PREFETCH_H

#include "reader/sample_index.h"
#include "reader/sampler.h"

typedef struct prefetcher prefetcher;

/* The three must outlive the prefetcher. */
MUST_USE navpack_status prefetcher_open(prefetcher **out, const reader_config *config,
                                        const sample_index *index, const sampler *order,
                                        navpack_error *error);

/* Accepts NULL. */
void prefetcher_close(prefetcher *ahead);

/* The batch of the step at `at`, which must exist. Asking for another step than the one that
 * follows the last drops what was made ahead. A negative time waits for ever. */
MUST_USE navpack_status prefetcher_take(prefetcher *ahead, sampler_position at, int milliseconds,
                                        navpack_batch **batch, navpack_error *error);

typedef struct fetch_request {
    const uint64_t *items;
    size_t count;                       /* at least 1 */
    const double *positions, *headings; /* optional, as navpack_reader_take has them */
    bool as_drawn;                      /* `items` are positions in the epoch's order */
} fetch_request;

/* A batch of any items. The reader's threads help, unless it is one item, or one of several
 * workers. */
MUST_USE navpack_status prefetcher_fetch(prefetcher *ahead, uint64_t epoch,
                                         const fetch_request *request, navpack_batch **batch,
                                         navpack_error *error);

#endif
