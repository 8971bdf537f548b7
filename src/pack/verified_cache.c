#include "pack/verified_cache.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { WAYS = 4, MOST_SETS = 1 << 18 };

/* A file's times are coarse, so one that changed this recently may change again unseen. */
#define SETTLING_NANOSECONDS 20000000

struct verified_cache {
    size_t sets;
    _Atomic uint64_t fingerprints[][WAYS];
};

verified_cache *verified_cache_new(uint64_t files)
{
    const size_t sets = CLAMP(2 * files, 1, MOST_SETS);
    verified_cache *verified =
        calloc(1, sizeof *verified + sets * sizeof verified->fingerprints[0]);
    if (verified)
        verified->sets = sets;
    return verified;
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

uint64_t verified_cache_fingerprint(int fd, digest name)
{
    struct stat info;
    struct timespec now;
    if (fstat(fd, &info) != 0 || clock_gettime(CLOCK_REALTIME, &now) != 0 ||
        nanoseconds(info.st_ctim) > nanoseconds(now) - SETTLING_NANOSECONDS)
        return 0;
    int64_t state[7] = {(int64_t)info.st_dev, (int64_t)info.st_ino, info.st_size,
                        nanoseconds(info.st_mtim), nanoseconds(info.st_ctim)};
    memcpy(&state[5], name.bytes, DIGEST_BYTES);
    return checksum_block(state, sizeof state);
}

bool verified_cache_has(verified_cache *verified, uint64_t fingerprint)
{
    for (size_t way = 0; fingerprint && way < WAYS; way++) {
        if (atomic_load(&verified->fingerprints[fingerprint % verified->sets][way]) == fingerprint)
            return true;
    }
    return false;
}

/* A fingerprint that is pushed out, or lost to a race, only costs another check. */
void verified_cache_add(verified_cache *verified, uint64_t fingerprint)
{
    _Atomic uint64_t *set = verified->fingerprints[fingerprint % verified->sets];
    size_t way = 0;
    while (way + 1 < WAYS && atomic_load(&set[way]) != 0)
        way++;
    atomic_store(&set[way], fingerprint);
}
