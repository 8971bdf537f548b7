/* Which items make up which batch. These are pure functions, and docs/reader.md defines them:
 * their results may never change. */
#ifndef READER_SAMPLER_H
#define READER_SAMPLER_H

#include "base/common.h"

/* A part of a mix with weights: its items, and how many of them each epoch draws. */
typedef struct share {
    uint64_t first, items, draws;
} share;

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
    const share *shares; /* whose draws add up to `items`; or NULL */
} sampler;

/* How far all ranks together have come. */
typedef struct sampler_position {
    uint64_t epoch;
    uint64_t position;
} sampler_position;

/* An item, and how often it has come before. Without shares, that is the epoch. */
typedef struct sampler_draw {
    uint64_t item;
    uint64_t round;
} sampler_draw;

/* What comes at a position of an epoch. */
sampler_draw sampler_draw_at(const sampler *order, sampler_position at);

/* Bits for a sample's random choices in a round, whichever rank or batch it falls to. */
uint64_t sampler_random_bits(const sampler *order, uint64_t round, uint64_t sample);

/* How many positions the step that starts at `position` takes; 0 if the epoch is over. */
uint64_t sampler_step_size(const sampler *order, uint64_t position);

uint64_t sampler_steps_in_epoch(const sampler *order);

/* This rank's rows of a step. Row i is `first + i * stride` positions into the step. A row that
 * would lie past its end is a stand-in, which keeps the ranks in step. */
typedef struct sampler_rows {
    uint64_t count, first, stride;
} sampler_rows;

sampler_rows sampler_own_rows(const sampler *order, uint64_t step_size);

/* The same position, or the start of the next epoch if this one has been used up. */
sampler_position sampler_normalize(const sampler *order, sampler_position at);

#endif
