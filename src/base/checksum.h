/* XXH3 checksums. */
#ifndef BASE_CHECKSUM_H
#define BASE_CHECKSUM_H

#include "base/common.h"

enum { DIGEST_BYTES = 16, DIGEST_TEXT_SIZE = 2 * DIGEST_BYTES + 1 };

/* XXH3-128, most significant byte first. */
typedef struct digest {
    uint8_t bytes[DIGEST_BYTES];
} digest;

/* XXH3-64. */
uint64_t checksum_block(const void *data, size_t size);

digest digest_of(const void *data, size_t size);

/* The digest of several pieces, as if they were one. */
digest digest_of_parts(const span *parts, size_t count);

/* Whether data is intact. A fuzzing build says yes, so that mutations reach the parsers. */
bool checksum_matches(uint64_t found, uint64_t expected);
bool digest_matches(digest found, digest expected);

/* Lower-case hexadecimal. Returns `out`. */
const char *digest_format(char out[DIGEST_TEXT_SIZE], digest value);

/* Reads the first 32 characters of `text`. */
MUST_USE bool digest_parse(const char *text, digest *out);

#endif
