#include "pack/verified_cache.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "os/file.h"

/* The cache is set-associative: a fingerprint selects one set, and may be in any of its WAYS
 * slots. */
enum { WAYS = 4, MAX_SETS = 1 << 18 };

struct verified_cache {
    size_t sets;
    _Atomic uint64_t fingerprints[][WAYS];
};

verified_cache *verified_cache_new(uint64_t files)
{
    const size_t sets = CLAMP(2 * files, 1, MAX_SETS);
    verified_cache *verified =
        calloc(1, sizeof *verified + sets * sizeof verified->fingerprints[0]);
    if (verified)
        verified->sets = sets;
    return verified;
}

uint64_t verified_cache_fingerprint(int fd, digest name)
{
    struct {
        file_info info;
        digest name;
    } state = {.name = name};
    if (!file_examine_open(fd, &state.info) || !file_is_settled(&state.info))
        return 0;
    return checksum_block(&state, sizeof state);
}

bool verified_cache_has(verified_cache *verified, uint64_t fingerprint)
{
    for (size_t way = 0; fingerprint && way < WAYS; way++) {
        if (atomic_load(&verified->fingerprints[fingerprint % verified->sets][way]) == fingerprint)
            return true;
    }
    return false;
}

/* If the set is full, this overwrites its last slot. Losing a fingerprint that way, or in a race
 * between threads, only means that its file is verified again. */
void verified_cache_add(verified_cache *verified, uint64_t fingerprint)
{
    _Atomic uint64_t *set = verified->fingerprints[fingerprint % verified->sets];
    size_t way = 0;
    while (way + 1 < WAYS && atomic_load(&set[way]) != 0)
        way++;
    atomic_store(&set[way], fingerprint);
}
