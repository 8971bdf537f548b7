/* The reader's insides, and what the Python package needs beyond the public API. */
#ifndef READER_READER_H
#define READER_READER_H

#include "reader/prefetch.h"

struct navpack_reader {
    dataset *samples;
    reader_config config;
    sample_index index;
    sampler order;

    sampler_position at; /* after the last batch handed out */
    bool begun;          /* the epoch of `at` has been entered, so a new pass takes the next */
    bool ended;          /* NAVPACK_END has been returned for it */
    bool restored;       /* `at` comes from a saved state, and nothing has been read since */
    buffer state;

    prefetcher *ahead;
    int64_t process; /* that `ahead` belongs to */
};

/* What Python's iter() does: moves to the next epoch, unless the present one is yet to begin, or
 * was restored and has not been read. */
void reader_begin_pass(navpack_reader *reader);

MUST_USE static inline navpack_status reader_check_batch_size(size_t count, navpack_error *error)
{
    if (count < 1 || count > LIMIT_BATCH_SIZE)
        return FAIL_USAGE(error, "a batch has 1 to %d samples, not %zu", LIMIT_BATCH_SIZE, count);
    return NAVPACK_OK;
}

/* A batch of any items of the index. The reader's position stays. */
MUST_USE navpack_status reader_fetch(navpack_reader *reader, const fetch_request *request,
                                     navpack_batch **batch, navpack_error *error);

#endif
