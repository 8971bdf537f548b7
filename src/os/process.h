/* Identifiers that distinguish this process from others. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include "base/checksum.h"
#include "base/error.h"

/* Returns the process id, which is never 0. Compare it with a saved id to detect a fork. */
int64_t process_id(void);

/* Writes 128 random bits in hexadecimal, as a name that is unique across processes and machines. */
MUST_USE navpack_status process_unique_name(char out[DIGEST_TEXT_SIZE], navpack_error *error);

#endif
