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

/* A batch of any one item, made on the calling thread. */
MUST_USE navpack_status prefetcher_fetch(prefetcher *ahead, uint64_t epoch, uint64_t item,
                                         navpack_batch **batch, navpack_error *error);

#endif
