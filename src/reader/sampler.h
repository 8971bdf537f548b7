/* Which items make up which batch. These are pure functions, and docs/reader.md defines them:
 * their results may never change. */
#ifndef READER_SAMPLER_H
#define READER_SAMPLER_H

#include "base/common.h"

typedef struct sampler {
    uint64_t items;
    uint64_t batch_size;
    uint64_t world_size;
    uint64_t rank;
    uint64_t seed;
    int64_t limit; /* steps in an epoch; negative for none */
    bool shuffle;
    bool drop_last;
} sampler;

/* How far all ranks together have come. */
typedef struct sampler_position {
    uint64_t epoch;
    uint64_t position;
} sampler_position;

/* The item at a position of an epoch. */
uint64_t sampler_item(const sampler *order, sampler_position at);

/* Bits for a sample's random choices in an epoch, whichever rank or batch it falls to. */
uint64_t sampler_chance(const sampler *order, uint64_t epoch, uint64_t sample);

/* How many positions the step that starts at `position` takes; 0 if the epoch is over. */
uint64_t sampler_step_size(const sampler *order, uint64_t position);

uint64_t sampler_steps_in_epoch(const sampler *order);

/* How many of a step's positions are this rank's. It may have none in an epoch's last step. */
uint64_t sampler_own_share(const sampler *order, uint64_t step_size);

/* The same position, or the start of the next epoch if this one has been used up. */
sampler_position sampler_normalize(const sampler *order, sampler_position at);

#endif
