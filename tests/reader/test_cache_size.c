#include <stdlib.h>

#include "os/resources.h"
#include "reader/cache_size.h"
#include "support/check.h"

/* So many that the share is below the cap on any machine. */
enum { WORKERS = 4096 };

static int forget_ranks(void **state)
{
    (void)state;
    return unsetenv("LOCAL_WORLD_SIZE") | unsetenv("OMPI_COMM_WORLD_LOCAL_SIZE") |
           unsetenv("MPI_LOCALNRANKS") | unsetenv("SLURM_STEP_TASKS_PER_NODE");
}

TEST(the_default_is_a_sixteenth_of_memory_shared_among_ranks_and_workers)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    const uint64_t sixteenth = memory_limit() / 16;
    assert_int_equal(cache_size_for_maps(&options, 1), MIN(sixteenth, GIB));
    assert_int_equal(cache_size_for_maps(&options, WORKERS), sixteenth / WORKERS);
    options.world_size = 2;
    assert_int_equal(cache_size_for_maps(&options, WORKERS), sixteenth / 2 / WORKERS);
    options.world_size = 512;
    assert_int_equal(cache_size_for_maps(&options, WORKERS), sixteenth / 8 / WORKERS);
    setenv("SLURM_STEP_TASKS_PER_NODE", "4(x2),3", 1);
    assert_int_equal(cache_size_for_maps(&options, WORKERS), sixteenth / 4 / WORKERS);
    setenv("LOCAL_WORLD_SIZE", "3", 1);
    assert_int_equal(cache_size_for_maps(&options, WORKERS), sixteenth / 3 / WORKERS);
}

TEST(a_given_size_is_neither_shared_nor_capped)
{
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.world_size = 8;
    options.cache_bytes = 5 * GIB;
    assert_int_equal(cache_size_for_maps(&options, WORKERS), 5 * GIB);
}

TEST(the_cache_of_samples_stays_within_its_bounds)
{
    assert_int_equal(cache_size_for_samples(0), 48 * MIB);
    assert_int_equal(cache_size_for_samples(400 * MIB), 100 * MIB);
    assert_int_equal(cache_size_for_samples(5 * GIB), 256 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_a_sixteenth_of_memory_shared_among_ranks_and_workers),
        cmocka_unit_test(a_given_size_is_neither_shared_nor_capped),
        cmocka_unit_test(the_cache_of_samples_stays_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, forget_ranks, NULL);
}
