#include "base/checksum.h"

#include "base/checksum_kernel.h"
#include "base/cpu.h"

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
static const bool everything_matches = true;
#else
static const bool everything_matches = false;
#endif

static const char hex_digits[] = "0123456789abcdef";

uint64_t checksum_block(const void *data, size_t size)
{
#if HAVE_AVX2
    if (cpu_best_level() >= CPU_AVX2)
        return checksum_block_avx2(data, size);
#endif
    return XXH3_64bits(data, size);
}

digest digest_of_parts(const span *parts, size_t count)
{
#if HAVE_AVX2
    if (cpu_best_level() >= CPU_AVX2)
        return digest_of_parts_avx2(parts, count);
#endif
    return digest_kernel(parts, count);
}

digest digest_of(const void *data, size_t size)
{
    return digest_of_parts(&(span){data, size}, 1);
}

bool checksum_matches(uint64_t actual, uint64_t expected)
{
    return actual == expected || everything_matches;
}

bool digest_matches(digest actual, digest expected)
{
    return memcmp(actual.bytes, expected.bytes, DIGEST_BYTES) == 0 || everything_matches;
}

const char *digest_format(char out[DIGEST_TEXT_SIZE], digest value)
{
    for (size_t i = 0; i < DIGEST_BYTES; i++) {
        out[2 * i] = hex_digits[value.bytes[i] >> 4];
        out[2 * i + 1] = hex_digits[value.bytes[i] & 15];
    }
    out[DIGEST_TEXT_SIZE - 1] = '\0';
    return out;
}

bool digest_parse(const char *text, digest *out)
{
    *out = (digest){0};
    for (size_t i = 0; i < DIGEST_TEXT_SIZE - 1; i++) {
        const char *digit = text[i] ? strchr(hex_digits, text[i]) : NULL;
        if (!digit)
            return false;
        out->bytes[i / 2] = (uint8_t)(out->bytes[i / 2] << 4 | (digit - hex_digits));
    }
    return true;
}
