/* What a researcher should know of a pack before training on it. */
#ifndef REPORT_FIGURES_H
#define REPORT_FIGURES_H

#include "base/bounds.h"
#include "reader/pack_handle.h"

enum { COMMONEST_WORDS = 20, MOST_HISTOGRAM_BINS = 40 };

typedef struct split_figures {
    uint64_t samples;
    uint64_t tokens; /* after truncation */
    uint64_t unknown_tokens;
    uint64_t truncated;
    uint64_t masks; /* samples that have a path */
    uint64_t empty_masks;
    uint64_t path_pixels;
    uint64_t path_patches;
} split_figures;

typedef struct figures {
    const navpack_pack *pack;
    int patch_size; /* 0 for none */
    split_figures splits[LIMIT_SPLITS];
    split_figures all;
    buffer lengths; /* uint64: how many instructions have each length before truncation */
    const vocabulary_entry *commonest[COMMONEST_WORDS];
    size_t commonest_count;
} figures;

/* Reads every sample, but no map. `out` must be freed whether or not this succeeds. */
MUST_USE navpack_status figures_gather(figures *out, const navpack_pack *pack, int64_t patch_size,
                                       navpack_error *error);
void figures_free(figures *found);

/* Shares from 0 to 1; NaN where there is nothing to take a share of. */
double figures_unknown_rate(const split_figures *split);
double figures_pixel_share(const figures *found, const split_figures *split);
double figures_patch_share(const figures *found, const split_figures *split);

/* The lengths in bins of equal width, one of which ends at max_len. */
typedef struct histogram {
    size_t bins;
    uint64_t first[MOST_HISTOGRAM_BINS + 2], last[MOST_HISTOGRAM_BINS + 2],
        count[MOST_HISTOGRAM_BINS + 2];
    uint64_t tallest;
} histogram;

histogram figures_histogram(const figures *found);

/* Each appends its form of the figures. */
void figures_write_text(const figures *found, buffer *out);
void figures_write_json(const figures *found, buffer *out);

#endif
