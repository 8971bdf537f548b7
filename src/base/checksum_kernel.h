/* The hashing code that checksum.c and x86/checksum_avx2.c share. xxHash chooses its instruction
 * set at compile time, so each of those files compiles its own copy with its own flags. */
#ifndef BASE_CHECKSUM_KERNEL_H
#define BASE_CHECKSUM_KERNEL_H

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/checksum.h"

uint64_t checksum_block_avx2(const void *data, size_t size);
digest digest_of_parts_avx2(const span *parts, size_t count);

static inline digest digest_from_hash(XXH128_hash_t hash)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, hash);
    digest result;
    memcpy(result.bytes, canonical.digest, sizeof result.bytes);
    return result;
}

static inline digest digest_kernel(const span *parts, size_t count)
{
    if (count == 1)
        return digest_from_hash(XXH3_128bits(parts[0].data, parts[0].size));
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (size_t i = 0; i < count; i++)
        XXH3_128bits_update(&state, parts[i].data, parts[i].size);
    return digest_from_hash(XXH3_128bits_digest(&state));
}

#endif
