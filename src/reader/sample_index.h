/* The items that a reader's order ranges over: a split's samples, or those with some tags, or the
 * windows of their steps. */
#ifndef READER_SAMPLE_INDEX_H
#define READER_SAMPLE_INDEX_H

#include "reader/config.h"

typedef struct sample_index {
    const reader_config *config;
    uint64_t items;
    uint64_t too_short; /* samples left out because they have no room for a window */
    bool listed;        /* else the items are the split's samples, and `episodes` is empty */
    buffer episodes;
} sample_index;

/* `out` must be freed whether or not this succeeds. */
MUST_USE navpack_status sample_index_make(sample_index *out, const reader_config *config,
                                          navpack_error *error);
void sample_index_free(sample_index *index);

typedef struct index_item {
    uint64_t sample;
    uint64_t steps;     /* that the sample has, if the config reads steps */
    int64_t first_step; /* of a window; negative where it starts with padding */
} index_item;

index_item sample_index_item(const sample_index *index, uint64_t item);

/* The item of a sample, where items are not windows. False if it is not among them. */
MUST_USE bool sample_index_find(const sample_index *index, uint64_t sample, uint64_t *item);

/* Tells these items from any others of the same split. */
digest sample_index_digest(const sample_index *index);

#endif
