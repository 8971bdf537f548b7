/* Decides which items make up each batch. These are pure functions of the seed and the epoch.
 * docs/reference/reader.md defines them, and their results must never change.
 *
 * A position counts the items of an epoch, in the order in which they come. A step is one training
 * step: the batches that all ranks read together. */
#ifndef READER_SAMPLER_H
#define READER_SAMPLER_H

#include "base/common.h"

/* One part of a weighted mix: its first item, its number of items, and how many items an epoch
 * draws from it. */
typedef struct part_quota {
    uint64_t first, items, draws;
} part_quota;

typedef struct sampler {
    uint64_t items;
    uint64_t batch_size;
    uint64_t world_size;
    uint64_t rank;
    uint64_t seed;
    int64_t limit; /* steps in an epoch; negative for none */
    bool shuffle;
    bool drop_last;
    bool even_batches;
    bool full_batches;        /* pad the last step until each rank has `batch_size` rows */
    const part_quota *quotas; /* one for each part, with draws that add up to `items`; or NULL */
} sampler;

/* How far all ranks together have come. */
typedef struct sampler_position {
    uint64_t epoch;
    uint64_t position;
} sampler_position;

/* An item, and its round: how many times the item has come before. Without quotas, the round is the
 * epoch. */
typedef struct sampler_draw {
    uint64_t item;
    uint64_t round;
} sampler_draw;

/* Returns the item that comes at a position of an epoch. */
sampler_draw sampler_draw_at(const sampler *order, sampler_position at);

/* Random bits for a sample's augmentation and crop in a round. They do not depend on the rank or
 * the batch that the sample falls into. */
uint64_t sampler_random_bits(const sampler *order, uint64_t round, uint64_t sample);

/* How many positions the step that starts at `position` takes; 0 if the epoch is over. */
uint64_t sampler_step_size(const sampler *order, uint64_t position);

uint64_t sampler_steps_in_epoch(const sampler *order);

/* This rank's rows of a step. Row i is `first + i * stride` positions into the step. A row that
 * would lie past the step's end is a padding sample, which gives all ranks the same number of
 * batches. */
typedef struct sampler_rows {
    uint64_t count, first, stride;
} sampler_rows;

sampler_rows sampler_own_rows(const sampler *order, uint64_t step_size);

/* Returns `at`, or the start of the next epoch if `at` is at the end of its epoch. */
sampler_position sampler_normalize(const sampler *order, sampler_position at);

#endif
