/* Locking that needs nothing from the file system but creating and listing files. Each holder
 * leaves a claim beside the lock file: an empty file whose name says who made it. */
#ifndef OS_CLAIM_H
#define OS_CLAIM_H

#include "os/file.h"

typedef struct claim {
    bool exclusive;
    uint64_t locked_inode; /* of the file on which the holder has an fcntl lock too, or 0 */
    file_path path;        /* absolute; set by claim_stake */
    bool in_doubt;         /* set by a conflict with a holder that may be dead */
} claim;

/* NAVPACK_ERROR_CONFLICT if another claim on `lock_path` is in the way. Those of holders that are
 * provably dead are deleted. If that is in doubt, the error says which file to delete. */
MUST_USE navpack_status claim_stake(claim *own, const char *lock_path, navpack_error *error);
void claim_withdraw(const claim *own);

#endif
