/* Checksums (64 bits) and digests (128 bits), both computed with XXH3. They detect corruption and
 * identify content, but are not cryptographic. */
#ifndef BASE_CHECKSUM_H
#define BASE_CHECKSUM_H

#include "base/common.h"

enum { DIGEST_BYTES = 16, DIGEST_TEXT_SIZE = 2 * DIGEST_BYTES + 1 };

/* An XXH3-128 hash, with the most significant byte first. */
typedef struct digest {
    uint8_t bytes[DIGEST_BYTES];
} digest;

/* Returns the XXH3-64 hash of the data. */
uint64_t checksum_block(const void *data, size_t size);

digest digest_of(const void *data, size_t size);

/* Returns the digest of the concatenation of `parts`. */
digest digest_of_parts(const span *parts, size_t count);

/* Use these to verify data. In a fuzzing build they always return true, so that mutated input gets
 * past the checksums and reaches the parsers. */
bool checksum_matches(uint64_t actual, uint64_t expected);
bool digest_matches(digest actual, digest expected);

/* Writes the digest in lower-case hexadecimal. Returns `out`. */
const char *digest_format(char out[DIGEST_TEXT_SIZE], digest value);

/* Parses the first 32 characters of `text`. Returns false unless all are lower-case hexadecimal. */
MUST_USE bool digest_parse(const char *text, digest *out);

#endif
