/* A process creates its own claim first, and then looks for other claims. So if two processes race,
 * at least one of them sees the other. File names are never reused, so deleting a stale claim
 * cannot delete a live one.
 *
 * A claim's file name is "LOCK-KIND-INODE-UNIQUE-PROCESS": the lock file's name, "whole" or
 * "shared", `locked_inode` in hexadecimal, random digits, and the holder's process_label. */
#include "os/claim.h"

#include <inttypes.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/folder.h"
#include "os/liveness.h"
#include "os/process.h"

#define EXCLUSIVE "-whole-"
#define SHARED "-shared-"

enum { ATTEMPTS = 5, UNIQUE_DIGITS = 12, PAUSE_DIGITS = 4 };

/* The state of one pass over the claims in the lock's folder. */
typedef struct claim_scan {
    claim *own_claim;
    const char *lock_name;
    size_t unverifiable; /* conflicting claims whose holders may be running or dead */
} claim_scan;

/* Returns the text after `prefix`, or NULL if `text` is NULL or does not start with it. */
static const char *skip_prefix(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Returns whether a claim's holder is running. `holder` is the "INODE-UNIQUE-PROCESS" part of the
 * claim's file name. */
static process_state state_of_holder(const claim *own_claim, const char *holder)
{
    char *rest;
    const uint64_t inode = strtoull(holder, &rest, 16);
    /* The holder had an fcntl lock on the same file as this process has now. The kernel would not
     * grant both locks at once, so the holder has ended. */
    if (inode != 0 && inode == own_claim->locked_inode)
        return PROCESS_ENDED;
    const char *process = *rest ? strchr(rest + 1, '-') : NULL;
    return process ? process_state_of(process + 1) : PROCESS_UNKNOWN;
}

/* Examines one entry of the lock's folder. A conflicting claim is an error if its holder is
 * running, is deleted if its holder has ended, and is otherwise counted as unverifiable. */
static navpack_status check_other_claim(const char *path, void *context, navpack_error *error)
{
    claim_scan *scan = context;
    const char *name = file_base_name(path), *kind = skip_prefix(name, scan->lock_name);
    const char *holder = skip_prefix(kind, EXCLUSIVE);
    if (!holder && scan->own_claim->exclusive)
        holder = skip_prefix(kind, SHARED);
    if (!holder || strcmp(name, file_base_name(scan->own_claim->path.text)) == 0)
        return NAVPACK_OK;
    const process_state state = state_of_holder(scan->own_claim, holder);
    if (state == PROCESS_RUNNING)
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: its process is running", path);
    if (state == PROCESS_ENDED)
        file_remove(path, NULL);
    else if (scan->unverifiable++ == 0)
        error_format(error, NAVPACK_ERROR_CONFLICT,
                     "its process cannot be checked from here; if it has ended, delete %s", path);
    return NAVPACK_OK;
}

static navpack_status look_for_others(claim *own_claim, const char *folder, const char *lock_name,
                                      navpack_error *error)
{
    claim_scan scan = {.own_claim = own_claim, .lock_name = lock_name};
    TRY(folder_list(folder, check_other_claim, &scan, error));
    own_claim->holder_unverifiable = scan.unverifiable > 0;
    if (scan.unverifiable > 1)
        error_append(error, "; the same applies to %zu more named %s-*", scan.unverifiable - 1,
                     lock_name);
    return own_claim->holder_unverifiable ? NAVPACK_ERROR_CONFLICT : NAVPACK_OK;
}

static navpack_status try_claim(claim *own_claim, const char *lock_path, const char *unique,
                                navpack_error *error)
{
    char process[PROCESS_LABEL_SIZE];
    file_path lock_folder, folder;
    const char *name = file_base_name(lock_path);
    own_claim->holder_unverifiable = false;
    process_label(process);
    TRY(file_path_format(&lock_folder, error, "%.*s", (int)(name - lock_path), lock_path));
    TRY(file_path_resolve(&folder, lock_folder.text, error));
    TRY(file_path_format(&own_claim->path, error, "%s/%s%s%" PRIx64 "-%.*s-%s", folder.text, name,
                         own_claim->exclusive ? EXCLUSIVE : SHARED, own_claim->locked_inode,
                         UNIQUE_DIGITS, unique, process));
    navpack_status status = file_write(own_claim->path.text, NULL, 0, error);
    if (status == NAVPACK_OK)
        status = look_for_others(own_claim, folder.text, name, error);
    if (status != NAVPACK_OK)
        claim_release(own_claim);
    return status;
}

navpack_status claim_acquire(claim *own_claim, const char *lock_path, navpack_error *error)
{
    for (int attempt = 1;; attempt++) {
        char unique[DIGEST_TEXT_SIZE];
        TRY(process_unique_name(unique, error));
        const navpack_status status = try_claim(own_claim, lock_path, unique, error);
        if (status != NAVPACK_ERROR_CONFLICT || attempt == ATTEMPTS)
            return status;
        /* Two racing processes may both back off. A random pause of up to 65 ms lets one of them
         * win the next attempt. */
        sleep_microseconds(strtol(unique + strlen(unique) - PAUSE_DIGITS, NULL, 16));
    }
}

void claim_release(const claim *own_claim)
{
    file_remove(own_claim->path.text, NULL);
}
