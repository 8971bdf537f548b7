/* The folder that a pack is published into. A build does all its work in the .navpack subfolder,
 * under a lock, and publishes by renaming the manifest. So whenever a build dies, the folder holds
 * the complete old pack, the complete new one, or no pack. */
#ifndef BUILD_OUTPUT_FOLDER_H
#define BUILD_OUTPUT_FOLDER_H

#include "os/access.h"
#include "os/folder.h"
#include "os/lock.h"
#include "pack/manifest.h"

#define WORK_FOLDER ".navpack"

/* Anything in the work folder with this prefix is deleted by a holder of the exclusive lock, both
 * when it takes the lock and when it releases it. */
#define SCRATCH_PREFIX "tmp-"

typedef struct output_folder {
    file_path out;
    file_path work; /* the WORK_FOLDER inside `out` */
    file_lock lock;
    tree_access access; /* permissions to give new files, taken from the previous pack */
    bool exclusive;
    bool made_out; /* `out` did not exist before */
    file_visitor may_delete;
    void *context; /* passed to `may_delete` */
} output_folder;

/* Creates and locks the folder. Fails with NAVPACK_ERROR_CONFLICT if another build holds the lock.
 * Shards take a shared lock; publishing needs an exclusive one. It is safe to call
 * output_folder_close even if this fails.
 *
 * `may_delete` is called before each leftover file is deleted, both now and on closing. If it
 * returns an error, the remaining files are left for the next holder of the exclusive lock. It may
 * be NULL. */
MUST_USE navpack_status output_folder_open(output_folder *output, const char *out, bool exclusive,
                                           file_visitor may_delete, void *context,
                                           navpack_error *error);

/* Deletes a file or tree in the work folder, stopping if `may_delete` returns an error. */
navpack_status output_folder_discard(const output_folder *output, const char *path,
                                     navpack_error *error);

/* Gives the tree at `path` the permissions of the previous pack, so that the same users can use it,
 * whoever ran this build and under whatever umask. */
MUST_USE navpack_status output_folder_grant_access(const output_folder *output, const char *path,
                                                   navpack_error *error);

/* Releases the lock. If it was exclusive, first deletes scratch files and superseded data
 * folders. */
void output_folder_close(output_folder *output);

/* Reports whether the folder holds a pack. Fails with NAVPACK_ERROR_CONFLICT if it has a
 * manifest.json that navpack did not write. */
MUST_USE navpack_status output_folder_has_pack(const output_folder *output, bool *has_pack,
                                               navpack_error *error);

/* Publishes a pack with this manifest. `staged` is its data folder, which must be inside the work
 * folder and already synced to disk. Needs the exclusive lock. */
MUST_USE navpack_status output_folder_publish(const output_folder *output, const char *staged,
                                              span manifest_text, digest id, navpack_error *error);

/* Publishes one file under `name`, in place of any file of that name, whose permissions it gets.
 * `staged` must be inside the work folder. Needs the exclusive lock. */
MUST_USE navpack_status output_folder_publish_file(const output_folder *output, const char *staged,
                                                   const char *name, navpack_error *error);

#endif
