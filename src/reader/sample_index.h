/* The items that a reader's order ranges over: the samples that `indices` and `tags` select, or the
 * windows of those samples' steps. */
#ifndef READER_SAMPLE_INDEX_H
#define READER_SAMPLE_INDEX_H

#include "reader/config.h"

typedef struct sample_index {
    const reader_config *config;
    uint64_t items;
    uint64_t too_short; /* samples left out because they have too few steps for a window */
    size_t max_points, max_steps; /* of the longest path and episode, if those were read */

    /* Identifies these items among all selections from the same split. A reader's state stores
     * the first. Older states have the second, which differs only in how weights are rounded. */
    digest identity, unrounded_identity;

    bool listed; /* if false, the items are simply the dataset's samples, and no list is kept */
    buffer entries;
    struct sort_key *by_sample; /* with `indices`: the entries in order of sample number */
} sample_index;

/* Adds to the config's warnings, and sets its static sizes. `out` must be freed whether or not this
 * succeeds. */
MUST_USE navpack_status sample_index_make(sample_index *out, reader_config *config,
                                          navpack_error *error);
void sample_index_free(sample_index *index);

typedef struct index_item {
    uint64_t sample;    /* its number in the dataset */
    uint64_t steps;     /* how many the sample has, if the reader reads steps */
    int64_t first_step; /* of a window; negative where it starts with padding */
} index_item;

index_item sample_index_item(const sample_index *index, uint64_t item);

/* Finds a sample's item, where items are not windows. False if the sample is not selected. */
MUST_USE bool sample_index_find(const sample_index *index, uint64_t sample, uint64_t *item);

#endif
