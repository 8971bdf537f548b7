#include "reader/sampler.h"

#include <assert.h>

#include "base/random.h"

/* Halves narrower than 4 bits mix poorly, so a small split is shuffled within a larger range. */
enum { ROUNDS = 8, FEWEST_HALF_BITS = 4 };

/* A Feistel network: a keyed permutation of the numbers of 2 * half_bits bits. */
static uint64_t scramble(uint64_t number, uint64_t key, int half_bits)
{
    const uint64_t mask = ((uint64_t)1 << half_bits) - 1;
    uint64_t left = number >> half_bits, right = number & mask;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        const uint64_t mixed = left ^ (random_mix(key ^ round << 32 ^ right) & mask);
        left = right;
        right = mixed;
    }
    return left << half_bits | right;
}

uint64_t sampler_item(const sampler *order, sampler_position at)
{
    assert(at.position < order->items);
    if (!order->shuffle)
        return at.position;
    int half_bits = FEWEST_HALF_BITS;
    while (half_bits < 31 && (uint64_t)1 << 2 * half_bits < order->items)
        half_bits++;
    /* Scrambling again until the result is in range keeps it a permutation. */
    const uint64_t key = random_mix(random_mix(order->seed) ^ at.epoch);
    uint64_t item = at.position;
    do
        item = scramble(item, key, half_bits);
    while (item >= order->items);
    return item;
}

uint64_t sampler_chance(const sampler *order, uint64_t epoch, uint64_t sample)
{
    return random_mix(random_mix(random_mix(~order->seed) ^ epoch) ^ sample);
}

static uint64_t full_step(const sampler *order)
{
    return order->batch_size * order->world_size;
}

static uint64_t epoch_end(const sampler *order)
{
    const bool capped =
        order->limit >= 0 && (uint64_t)order->limit <= order->items / full_step(order);
    return capped ? (uint64_t)order->limit * full_step(order) : order->items;
}

uint64_t sampler_step_size(const sampler *order, uint64_t position)
{
    const uint64_t left = epoch_end(order) - MIN(position, epoch_end(order));
    return left >= full_step(order) ? full_step(order) : order->drop_last ? 0 : left;
}

uint64_t sampler_steps_in_epoch(const sampler *order)
{
    return order->drop_last ? epoch_end(order) / full_step(order)
                            : DIVIDE_UP(epoch_end(order), full_step(order));
}

uint64_t sampler_own_share(const sampler *order, uint64_t step_size)
{
    return step_size > order->rank ? DIVIDE_UP(step_size - order->rank, order->world_size) : 0;
}

sampler_position sampler_normalize(const sampler *order, sampler_position at)
{
    const bool used_up = at.position > 0 && sampler_step_size(order, at.position) == 0;
    return used_up ? (sampler_position){at.epoch + 1, 0} : at;
}
