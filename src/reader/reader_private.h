/* The members of navpack_reader. Only the files of this folder may include it. */
#ifndef READER_READER_PRIVATE_H
#define READER_READER_PRIVATE_H

#include "reader/prefetch.h"
#include "reader/reader.h"

/* Recognises the same samples, in the same order, in a pack that has another ID. */
typedef struct sample_fingerprint {
    digest ids;   /* of the samples' ids */
    digest texts; /* each byte is a hash of one sample's instruction */
} sample_fingerprint;

struct navpack_reader {
    dataset *samples;
    reader_config config;
    sample_index index;
    sampler order;

    sampler_position at; /* after the last batch handed out */
    bool begun;          /* the epoch of `at` has begun, so a new loop takes the next one */
    bool ended;          /* NAVPACK_END has been returned for that epoch */
    bool restored;       /* `at` comes from a saved state, and nothing has been read since */

    buffer state; /* the text that navpack_reader_state last returned */
    sample_fingerprint fingerprint;
    bool has_fingerprint;          /* it is computed when a state first needs it */
    navpack_error restore_warning; /* of the last restore; its message may be empty */

    prefetcher *ahead;
    int64_t process; /* the process that `ahead` belongs to */
    bool reading;    /* a call is using `ahead`, and may be inside the caller's allocator */
};

/* Makes `ahead` ready for use in this process. Fails if the reader's allocator is the caller. */
MUST_USE navpack_status reader_need_prefetcher(navpack_reader *reader, navpack_error *error);

#endif
