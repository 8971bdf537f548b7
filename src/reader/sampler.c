#include "reader/sampler.h"

#include <assert.h>

#include "base/random.h"

/* A Feistel network with halves of fewer than 4 bits mixes poorly. So a small split is shuffled
 * within a larger range of numbers. */
enum { ROUNDS = 8, MIN_HALF_BITS = 4 };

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

static uint64_t permute(uint64_t number, uint64_t count, uint64_t key)
{
    int half_bits = MIN_HALF_BITS;
    while (half_bits < 31 && (uint64_t)1 << 2 * half_bits < count)
        half_bits++;
    /* Cycle walking: scrambling again until the result is in range keeps it a permutation. */
    do
        number = scramble(number, key, half_bits);
    while (number >= count);
    return number;
}

__extension__ typedef unsigned __int128 wide;

/* Picks `picks` of `total` positions: one at random from each of that many equal stretches. The
 * randomness keeps a pattern of picks from always falling on the same rank.
 *
 * Returns whether `*position` is picked. It also renumbers `*position`: among the picked positions
 * if it is one of them, and otherwise among the rest. */
static bool is_picked(uint64_t *position, uint64_t picks, uint64_t total, uint64_t key)
{
    if (picks == 0)
        return false;
    const uint64_t stretch = (uint64_t)((wide)*position * picks / total);
    const uint64_t start = (uint64_t)DIVIDE_UP((wide)stretch * total, picks);
    const uint64_t end = (uint64_t)DIVIDE_UP((wide)(stretch + 1) * total, picks);
    const uint64_t pick = start + random_mix(key ^ stretch) % (end - start);
    const bool picked = *position == pick;
    *position = picked ? stretch : *position - stretch - (pick < *position);
    return picked;
}

/* Each part in turn picks its positions from those that the earlier parts left. A part goes through
 * all of its items, round after round, regardless of where epochs end. */
static sampler_draw draw_by_quotas(const sampler *order, sampler_position at)
{
    uint64_t left = order->items, key = random_mix(order->shuffle ? order->seed : 0);
    for (const part_quota *part = order->quotas;; left -= part++->draws) {
        const bool has_majority = part->draws > left / 2;
        const uint64_t fewer = has_majority ? left - part->draws : part->draws;
        key = random_mix(key);
        if (is_picked(&at.position, fewer, left,
                      random_mix(~key ^ (order->shuffle ? at.epoch : 0))) == has_majority)
            continue;
        const wide number = (wide)at.epoch * part->draws + at.position;
        const uint64_t round = (uint64_t)(number / part->items),
                       index = (uint64_t)(number % part->items);
        return (sampler_draw){
            part->first +
                (order->shuffle ? permute(index, part->items, random_mix(key ^ round)) : index),
            round};
    }
}

sampler_draw sampler_draw_at(const sampler *order, sampler_position at)
{
    assert(at.position < order->items);
    if (order->quotas)
        return draw_by_quotas(order, at);
    const uint64_t key = random_mix(random_mix(order->seed) ^ at.epoch);
    return (sampler_draw){order->shuffle ? permute(at.position, order->items, key) : at.position,
                          at.epoch};
}

uint64_t sampler_random_bits(const sampler *order, uint64_t round, uint64_t sample)
{
    return random_mix(random_mix(random_mix(~order->seed) ^ round) ^ sample);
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

sampler_rows sampler_own_rows(const sampler *order, uint64_t step_size)
{
    if (order->full_batches)
        step_size = full_step(order);
    const uint64_t most = DIVIDE_UP(step_size, order->world_size);
    if (order->even_batches)
        return (sampler_rows){most, order->rank * most, 1};
    const uint64_t left = step_size > order->rank ? step_size - order->rank : 1;
    return (sampler_rows){DIVIDE_UP(left, order->world_size), order->rank, order->world_size};
}

sampler_position sampler_normalize(const sampler *order, sampler_position at)
{
    const bool used_up = at.position > 0 && sampler_step_size(order, at.position) == 0;
    return used_up ? (sampler_position){at.epoch + 1, 0} : at;
}
