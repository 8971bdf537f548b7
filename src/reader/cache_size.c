#include "reader/cache_size.h"

#include <stdlib.h>

#include "os/resources.h"

#define MIN_SAMPLE_BYTES (48 * MIB)

enum { USUAL_RANKS_ON_A_MACHINE = 8 };

/* The variables in which torchrun, Open MPI, MPICH and Slurm give the number of ranks on this
 * machine. Slurm's has more after the number, as in "4(x2),3". */
static const char *const local_rank_counts[] = {"LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
                                                "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"};

static uint64_t ranks_on_this_machine(int world_size)
{
    for (size_t i = 0; i < COUNT_OF(local_rank_counts); i++) {
        const char *text = getenv(local_rank_counts[i]);
        const long count = text ? strtol(text, NULL, 10) : 0;
        if (count > 0)
            return (uint64_t)count;
    }
    return (uint64_t)MIN(world_size, USUAL_RANKS_ON_A_MACHINE);
}

cache_budget cache_size_for_maps(const navpack_reader_options *options, int workers)
{
    if (options->cache_bytes >= 0)
        return (cache_budget){.limit = (uint64_t)options->cache_bytes};
    const uint64_t share =
        memory_limit() / 4 / ranks_on_this_machine(options->world_size) / (uint64_t)workers;
    /* Under `ulimit -v`, a cache's address space counts even before it is used. */
    return (cache_budget){.limit = MIN(share, address_space_limit() / 16), .is_shared = true};
}

uint64_t cache_size_for_samples(const cache_budget *maps)
{
    const uint64_t most = maps->is_shared ? GIB : 256 * MIB;
    return CLAMP(maps->limit / 4, MIN_SAMPLE_BYTES, most);
}
