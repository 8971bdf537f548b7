/* Telling this process from others. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include "base/checksum.h"
#include "base/error.h"

/* Differs in a forked child, and is never 0. */
int64_t process_id(void);

/* Hexadecimal digits that no other process will get, on this machine or another. */
MUST_USE navpack_status process_unique_name(char out[DIGEST_TEXT_SIZE], navpack_error *error);

#endif
