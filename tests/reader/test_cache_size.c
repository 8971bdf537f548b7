#include <stdlib.h>

#include "os/resources.h"
#include "reader/cache_size.h"
#include "support/check.h"

enum { WORKERS = 5 };

static int forget_ranks(void **state)
{
    (void)state;
    return unsetenv("LOCAL_WORLD_SIZE") | unsetenv("OMPI_COMM_WORLD_LOCAL_SIZE") |
           unsetenv("MPI_LOCALNRANKS") | unsetenv("SLURM_STEP_TASKS_PER_NODE");
}

TEST(the_default_is_a_quarter_of_memory_shared_among_ranks_and_workers)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    const uint64_t quarter = memory_limit() / 4;
    assert_int_equal(cache_size_for_maps(&options, 1).limit, quarter);
    assert_int_equal(cache_size_for_maps(&options, WORKERS).limit, quarter / WORKERS);
    options.world_size = 2;
    assert_int_equal(cache_size_for_maps(&options, WORKERS).limit, quarter / 2 / WORKERS);
    options.world_size = 512;
    assert_int_equal(cache_size_for_maps(&options, WORKERS).limit, quarter / 8 / WORKERS);
    setenv("SLURM_STEP_TASKS_PER_NODE", "4(x2),3", 1);
    assert_int_equal(cache_size_for_maps(&options, WORKERS).limit, quarter / 4 / WORKERS);
    setenv("LOCAL_WORLD_SIZE", "3", 1);
    assert_int_equal(cache_size_for_maps(&options, WORKERS).limit, quarter / 3 / WORKERS);
}

TEST(a_given_size_is_neither_shared_nor_capped)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.world_size = 8;
    options.cache_bytes = 5 * GIB;
    assert_int_equal(cache_size_for_maps(&options, WORKERS).limit, 5 * GIB);
}

TEST(the_cache_of_samples_stays_within_its_bounds)
{
    assert_int_equal(cache_size_for_samples(&(cache_budget){.limit = 0}), 48 * MIB);
    assert_int_equal(cache_size_for_samples(&(cache_budget){.limit = 400 * MIB}), 100 * MIB);
    assert_int_equal(cache_size_for_samples(&(cache_budget){.limit = 5 * GIB}), 256 * MIB);
    assert_int_equal(cache_size_for_samples(&(cache_budget){5 * GIB, true, 0}), GIB);
}

TEST(default_budgets_share_one_limit_and_a_given_one_stands_alone)
{
    cache_budget first = {.limit = 100, .is_shared = true}, second = first, own = {.limit = 100};
    assert_true(cache_budget_take(&first, 60));
    assert_false(cache_budget_take(&second, 41));
    assert_true(cache_budget_take(&second, 40));
    assert_true(cache_budget_take(&own, 100));
    assert_false(cache_budget_take(&own, 1));
    cache_budget_release(&first);
    assert_int_equal(cache_budget_left(&second), 60);
    cache_budget_release(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_a_quarter_of_memory_shared_among_ranks_and_workers),
        cmocka_unit_test(a_given_size_is_neither_shared_nor_capped),
        cmocka_unit_test(the_cache_of_samples_stays_within_its_bounds),
        cmocka_unit_test(default_budgets_share_one_limit_and_a_given_one_stands_alone),
    };
    return cmocka_run_group_tests(tests, forget_ranks, NULL);
}
