#include "reader/cache_size.h"

#include <stdlib.h>

#include "os/resources.h"

#define MAX_BYTES GIB
#define MIN_SAMPLE_BYTES (48 * MIB)

enum { MEMORY_DIVISOR = 16, USUAL_RANKS_ON_A_MACHINE = 8 };

/* As torchrun, Open MPI, MPICH and Slurm tell it. Slurm's may go on, as in "4(x2),3". */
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

uint64_t cache_size_for_maps(const navpack_reader_options *options, int workers)
{
    if (options->cache_bytes >= 0)
        return (uint64_t)options->cache_bytes;
    const uint64_t share = memory_limit() / MEMORY_DIVISOR /
                           ranks_on_this_machine(options->world_size) / (uint64_t)workers;
    return MIN(share, MAX_BYTES);
}

uint64_t cache_size_for_samples(uint64_t map_bytes)
{
    return MAX(MIN(map_bytes, MAX_BYTES) / 4, MIN_SAMPLE_BYTES);
}
