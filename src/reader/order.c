#include "reader/order.h"

/* Halves narrower than 4 bits mix poorly, so a small split is shuffled within a larger range. */
enum { ROUNDS = 8, FEWEST_HALF_BITS = 4 };

uint64_t order_mix(uint64_t number)
{
    number += 0x9e3779b97f4a7c15;
    number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
    number = (number ^ number >> 27) * 0x94d049bb133111eb;
    return number ^ number >> 31;
}

/* A Feistel network: a keyed permutation of the numbers of 2 * half_bits bits. */
static uint64_t scramble(uint64_t number, uint64_t key, int half_bits)
{
    const uint64_t mask = ((uint64_t)1 << half_bits) - 1;
    uint64_t left = number >> half_bits, right = number & mask;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        const uint64_t mixed = left ^ (order_mix(key ^ round << 32 ^ right) & mask);
        left = right;
        right = mixed;
    }
    return left << half_bits | right;
}

uint64_t order_item(const order *plan, progress_mark at)
{
    if (!plan->shuffle)
        return at.position;
    int half_bits = FEWEST_HALF_BITS;
    while (half_bits < 31 && (uint64_t)1 << 2 * half_bits < plan->items)
        half_bits++;
    /* Scrambling again until the result is in range keeps it a permutation. */
    const uint64_t key = order_mix(order_mix(plan->seed) ^ at.epoch);
    uint64_t item = at.position;
    do
        item = scramble(item, key, half_bits);
    while (item >= plan->items);
    return item;
}

uint64_t order_chance(const order *plan, uint64_t epoch, uint64_t sample)
{
    return order_mix(order_mix(order_mix(~plan->seed) ^ epoch) ^ sample);
}

static uint64_t full_step(const order *plan)
{
    return plan->batch_size * plan->world_size;
}

static uint64_t epoch_end(const order *plan)
{
    const bool capped = plan->limit >= 0 && (uint64_t)plan->limit <= plan->items / full_step(plan);
    return capped ? (uint64_t)plan->limit * full_step(plan) : plan->items;
}

uint64_t order_step_size(const order *plan, uint64_t position)
{
    const uint64_t left = epoch_end(plan) - MIN(position, epoch_end(plan));
    return left >= full_step(plan) ? full_step(plan) : plan->drop_last ? 0 : left;
}

uint64_t order_steps_in_epoch(const order *plan)
{
    return plan->drop_last ? epoch_end(plan) / full_step(plan)
                           : DIVIDE_UP(epoch_end(plan), full_step(plan));
}

uint64_t order_own_share(const order *plan, uint64_t step_size)
{
    return step_size > plan->rank ? DIVIDE_UP(step_size - plan->rank, plan->world_size) : 0;
}

progress_mark order_normalize(const order *plan, progress_mark at)
{
    const bool used_up = at.position > 0 && order_step_size(plan, at.position) == 0;
    return used_up ? (progress_mark){at.epoch + 1, 0} : at;
}
