/* A lock for file systems that have no locks: it only needs to create and list files. Each holder
 * creates a "claim" next to the lock file, which is an empty file whose name identifies the
 * holder. */
#ifndef OS_CLAIM_H
#define OS_CLAIM_H

#include "os/file.h"

/* The caller sets `exclusive` and `locked_inode`. claim_acquire sets the other members. */
typedef struct claim {
    bool exclusive;
    uint64_t locked_inode;    /* inode of the file on which the holder has an fcntl lock, or 0 */
    file_path path;           /* absolute path of the claim file */
    bool holder_unverifiable; /* acquiring failed, but the conflicting holder may be dead */
} claim;

/* Creates a claim on `lock_path`. Returns NAVPACK_ERROR_CONFLICT if another claim conflicts with
 * it. Claims of holders that are known to be dead are deleted. If a holder cannot be checked, the
 * error tells the user which file to delete. */
MUST_USE navpack_status claim_acquire(claim *own_claim, const char *lock_path,
                                      navpack_error *error);

/* Deletes the claim file. */
void claim_release(const claim *own_claim);

#endif
