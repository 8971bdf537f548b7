/* A contender makes its claim first and looks for others second, so of two that race at least one
 * sees the other. No name is ever used twice, so deleting a dead claim cannot hit a live one.
 *
 * A name is "LOCK-KIND-INODE-UNIQUE-PROCESS". */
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

typedef struct survey {
    claim *own;
    const char *lock_name;
    size_t doubtful; /* claims in the way whose holders cannot be checked */
} survey;

static const char *after(const char *text, const char *start)
{
    return text && strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* `holder` is a name from its inode on. */
static process_state state_of_holder(const claim *own, const char *holder)
{
    char *rest;
    const uint64_t inode = strtoull(holder, &rest, 16);
    /* The kernel would not have granted both locks. */
    if (inode != 0 && inode == own->locked_inode)
        return PROCESS_ENDED;
    const char *process = *rest ? strchr(rest + 1, '-') : NULL;
    return process ? process_state_of(process + 1) : PROCESS_UNKNOWN;
}

static navpack_status weigh_entry(const char *path, void *context, navpack_error *error)
{
    survey *all = context;
    const char *name = file_base_name(path), *kind = after(name, all->lock_name);
    const char *holder = after(kind, EXCLUSIVE);
    if (!holder && all->own->exclusive)
        holder = after(kind, SHARED);
    if (!holder || strcmp(name, file_base_name(all->own->path.text)) == 0)
        return NAVPACK_OK;
    const process_state state = state_of_holder(all->own, holder);
    if (state == PROCESS_RUNNING)
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: its process is running", path);
    if (state == PROCESS_ENDED)
        file_remove(path, NULL);
    else if (all->doubtful++ == 0)
        error_format(error, NAVPACK_ERROR_CONFLICT,
                     "that cannot be checked from here; if it has ended, delete %s", path);
    return NAVPACK_OK;
}

static navpack_status look_for_others(claim *own, const char *folder, const char *lock_name,
                                      navpack_error *error)
{
    survey all = {.own = own, .lock_name = lock_name};
    TRY(folder_list(folder, weigh_entry, &all, error));
    own->in_doubt = all.doubtful > 0;
    if (all.doubtful > 1)
        error_append(error, ", and likewise %zu more named %s-*", all.doubtful - 1, lock_name);
    return own->in_doubt ? NAVPACK_ERROR_CONFLICT : NAVPACK_OK;
}

static navpack_status stake_once(claim *own, const char *lock_path, const char *unique,
                                 navpack_error *error)
{
    char process[PROCESS_LABEL_SIZE];
    file_path given, folder;
    const char *name = file_base_name(lock_path);
    own->in_doubt = false;
    process_label(process);
    TRY(file_path_format(&given, error, "%.*s", (int)(name - lock_path), lock_path));
    TRY(file_path_resolve(&folder, given.text, error));
    TRY(file_path_format(&own->path, error, "%s/%s%s%" PRIx64 "-%.*s-%s", folder.text, name,
                         own->exclusive ? EXCLUSIVE : SHARED, own->locked_inode, UNIQUE_DIGITS,
                         unique, process));
    navpack_status status = file_write(own->path.text, NULL, 0, error);
    if (status == NAVPACK_OK)
        status = look_for_others(own, folder.text, name, error);
    if (status != NAVPACK_OK)
        claim_withdraw(own);
    return status;
}

navpack_status claim_stake(claim *own, const char *lock_path, navpack_error *error)
{
    for (int attempt = 1;; attempt++) {
        char unique[DIGEST_TEXT_SIZE];
        TRY(process_unique_name(unique, error));
        const navpack_status status = stake_once(own, lock_path, unique, error);
        if (status != NAVPACK_ERROR_CONFLICT || attempt == ATTEMPTS)
            return status;
        /* Two that race may both give way. A random pause of up to 65 ms lets one of them win. */
        sleep_microseconds(strtol(unique + strlen(unique) - PAUSE_DIGITS, NULL, 16));
    }
}

void claim_withdraw(const claim *own)
{
    file_remove(own->path.text, NULL);
}
