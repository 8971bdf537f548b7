/* The checksum functions compiled with AVX2. checksum.c calls them if the processor supports it. */
#include "base/checksum_kernel.h"

uint64_t checksum_block_avx2(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

digest digest_of_parts_avx2(const span *parts, size_t count)
{
    return digest_kernel(parts, count);
}
