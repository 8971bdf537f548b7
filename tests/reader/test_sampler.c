#include "reader/sampler.h"
#include "support/check.h"

static uint64_t shuffled(uint64_t items, uint64_t seed, uint64_t epoch, uint64_t position)
{
    const sampler order = {.items = items, .seed = seed, .shuffle = true};
    return sampler_draw_at(&order, (sampler_position){epoch, position}).item;
}

static void assert_permutation(uint64_t items)
{
    bool *seen = calloc(items, sizeof *seen);
    require(seen);
    for (uint64_t position = 0; position < items; position++) {
        const uint64_t item = shuffled(items, items, 3, position);
        require(item < items && !seen[item]);
        seen[item] = true;
    }
    free(seen);
}

TEST(an_epoch_is_a_permutation_whatever_its_size)
{
    for (uint64_t items = 1; items <= 300; items++)
        assert_permutation(items);
    for (uint64_t power = 512; power <= 65536; power *= 2) {
        for (uint64_t items = power - 1; items <= power + 1; items++)
            assert_permutation(items);
    }
}

/* The values are those of support/order.py. */
TEST(the_order_is_the_same_in_every_release)
{
    assert_int_equal(shuffled(11, 12, 0, 0), 8);
    assert_int_equal(shuffled(256, 1, 0, 255), 85);
    assert_int_equal(shuffled(257, 1, 0, 256), 31);
    assert_int_equal(shuffled(2515, 12, 399, 7), 561);
    assert_int_equal(shuffled(1000000, UINT64_MAX, 1ULL << 40, 999999), 40154);
    assert_int_equal(shuffled((1ULL << 40) + 3, 7, 1, 1ULL << 40), 979546310727);
}

static double chi_square(const int *counts, size_t cells, double expected)
{
    double sum = 0;
    for (size_t i = 0; i < cells; i++)
        sum += (counts[i] - expected) * (counts[i] - expected) / expected;
    return sum;
}

/* In both tests chance alone gives about 80 to 100, and passes 170 once in 100,000 times. */
TEST(a_small_split_puts_every_item_everywhere_equally_often)
{
    enum { ITEMS = 10, RUNS = 2000 };
    int by_epoch[ITEMS * ITEMS] = {0}, by_seed[ITEMS * ITEMS] = {0};
    for (uint64_t run = 0; run < RUNS; run++) {
        for (uint64_t position = 0; position < ITEMS; position++) {
            by_epoch[position * ITEMS + shuffled(ITEMS, 0, run, position)]++;
            by_seed[position * ITEMS + shuffled(ITEMS, run, 0, position)]++;
        }
    }
    assert_true(chi_square(by_epoch, COUNT_OF(by_epoch), (double)RUNS / ITEMS) < 170);
    assert_true(chi_square(by_seed, COUNT_OF(by_seed), (double)RUNS / ITEMS) < 170);
}

TEST(an_item_says_nothing_about_its_place_or_its_successor)
{
    enum { ITEMS = 50000, BINS = 10, BIN = ITEMS / BINS };
    int places[BINS * BINS] = {0}, successors[BINS * BINS] = {0};
    for (uint64_t position = 0; position < ITEMS; position++) {
        const uint64_t item = shuffled(ITEMS, 0, 0, position);
        places[position / BIN * BINS + item / BIN]++;
        successors[shuffled(ITEMS, 0, 0, (position + 1) % ITEMS) / BIN * BINS + item / BIN]++;
    }
    assert_true(chi_square(places, COUNT_OF(places), (double)BIN / BINS) < 170);
    assert_true(chi_square(successors, COUNT_OF(successors), (double)BIN / BINS) < 170);
}

static void check_steps(sampler order)
{
    const uint64_t full = order.batch_size * order.world_size;
    uint64_t steps = 0, position = 0;
    for (; position < order.items && (int64_t)steps != order.limit; steps++) {
        const uint64_t size = MIN(full, order.items - position);
        if (size < full && order.drop_last)
            break;
        assert_int_equal(sampler_step_size(&order, position), size);
        assert_int_equal(sampler_normalize(&order, (sampler_position){5, position}).epoch, 5);
        for (order.rank = 0; order.rank < order.world_size; order.rank++) {
            uint64_t own = 0;
            for (uint64_t slot = order.rank; slot < size; slot += order.world_size)
                own++;
            assert_int_equal(sampler_own_rows(&order, size).count, MAX(own, 1));
        }
        position += size;
    }
    assert_int_equal(sampler_step_size(&order, position), 0);
    assert_int_equal(sampler_steps_in_epoch(&order), steps);
    assert_int_equal(sampler_normalize(&order, (sampler_position){5, position}).epoch,
                     steps ? 6 : 5);
}

TEST(steps_follow_batch_size_ranks_limit_and_drop_last)
{
    const int64_t limits[] = {-1, 0, 1, 3, INT64_MAX};
    for (uint64_t items = 0; items <= 40; items++) {
        for (uint64_t shape = 0; shape < 16; shape++) {
            sampler order = {
                .items = items, .batch_size = 1 + shape / 4, .world_size = 1 + shape % 4};
            for (size_t i = 0; i < 2 * COUNT_OF(limits); i++) {
                order.limit = limits[i / 2];
                order.drop_last = i % 2;
                check_steps(order);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_epoch_is_a_permutation_whatever_its_size),
        cmocka_unit_test(the_order_is_the_same_in_every_release),
        cmocka_unit_test(a_small_split_puts_every_item_everywhere_equally_often),
        cmocka_unit_test(an_item_says_nothing_about_its_place_or_its_successor),
        cmocka_unit_test(steps_follow_batch_size_ranks_limit_and_drop_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
