/* Computes the statistics that `navpack info` and the HTML report show: instruction lengths,
 * unknown words, and how much of the canvas the masks cover. */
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
    split_statistics total;
    buffer lengths; /* uint64 counts of instructions, indexed by their length before truncation */
    const vocabulary_entry *commonest[COMMONEST_WORDS];
    size_t commonest_count;
} pack_statistics;

/* Reads every sample, but no maps. Call statistics_free on `out` even if this fails. */
MUST_USE navpack_status statistics_gather(pack_statistics *out, const navpack_pack *pack,
                                          int64_t patch_size, navpack_error *error);
void statistics_free(pack_statistics *stats);

/* Each returns a fraction from 0 to 1, or NaN if the denominator is 0: unknown tokens among all
 * tokens, and set pixels or patches among those of all masks. */
double statistics_unknown_rate(const split_statistics *split);
double statistics_pixel_fraction(const pack_statistics *stats, const split_statistics *split);
double statistics_patch_fraction(const pack_statistics *stats, const split_statistics *split);

/* Instruction lengths in bins of equal width. The bins are aligned so that one ends at max_len,
 * which may make the first and last narrower. `first` and `last` are inclusive. */
typedef struct histogram {
    size_t bins;
    uint64_t first[MAX_HISTOGRAM_BINS + 2], last[MAX_HISTOGRAM_BINS + 2],
        count[MAX_HISTOGRAM_BINS + 2];
    uint64_t tallest; /* the largest count */
} histogram;

histogram statistics_histogram(const pack_statistics *stats);

/* These append the statistics to `out`, as text for a terminal or as JSON. */
void statistics_write_text(const pack_statistics *stats, buffer *out);
void statistics_write_json(const pack_statistics *stats, buffer *out);

#endif
