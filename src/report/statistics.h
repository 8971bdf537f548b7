/* What a researcher should know of a pack before training on it. */
#ifndef REPORT_STATISTICS_H
#define REPORT_STATISTICS_H

#include "base/limits.h"
#include "pack/pack.h"

enum { COMMONEST_WORDS = 20, MAX_HISTOGRAM_BINS = 40 };

typedef struct split_statistics {
    uint64_t samples;
    uint64_t tokens; /* after truncation */
    uint64_t unknown_tokens;
    uint64_t truncated;
    uint64_t masks; /* samples that have a path */
    uint64_t empty_masks;
    uint64_t path_pixels;
    uint64_t path_patches;
} split_statistics;

typedef struct pack_statistics {
    const navpack_pack *pack;
    int patch_size; /* 0 for none */
    split_statistics splits[LIMIT_SPLITS];
    split_statistics all;
    buffer lengths; /* uint64: how many instructions have each length before truncation */
    const vocabulary_entry *commonest[COMMONEST_WORDS];
    size_t commonest_count;
} pack_statistics;

/* Reads every sample, but no map. `out` must be freed whether or not this succeeds. */
MUST_USE navpack_status statistics_gather(pack_statistics *out, const navpack_pack *pack,
                                          int64_t patch_size, navpack_error *error);
void statistics_free(pack_statistics *found);

/* Shares from 0 to 1; NaN where there is nothing to take a share of. */
double statistics_unknown_rate(const split_statistics *split);
double statistics_pixel_share(const pack_statistics *found, const split_statistics *split);
double statistics_patch_share(const pack_statistics *found, const split_statistics *split);

/* The lengths in bins of equal width, one of which ends at max_len. */
typedef struct histogram {
    size_t bins;
    uint64_t first[MAX_HISTOGRAM_BINS + 2], last[MAX_HISTOGRAM_BINS + 2],
        count[MAX_HISTOGRAM_BINS + 2];
    uint64_t tallest;
} histogram;

histogram statistics_histogram(const pack_statistics *found);

/* Each appends its form of the statistics. */
void statistics_write_text(const pack_statistics *found, buffer *out);
void statistics_write_json(const pack_statistics *found, buffer *out);

#endif
