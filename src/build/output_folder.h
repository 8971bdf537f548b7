/* The folder that a pack is published into. All work happens in its .navpack folder, under a
 * lock, and publishing is one rename: whenever a build dies, the folder holds the
 * whole old pack, the whole new one, or none. */
#ifndef BUILD_OUTPUT_FOLDER_H
#define BUILD_OUTPUT_FOLDER_H

#include "os/access.h"
#include "os/folder.h"
#include "os/lock.h"
#include "pack/manifest.h"

#define WORK_FOLDER ".navpack"

/* Whatever in the work folder starts with this is deleted by the next exclusive holder. */
#define SCRATCH_PREFIX "tmp-"

typedef struct output_folder {
    file_path out;
    file_path work;
    file_lock lock;
    tree_access access; /* what the pack that was there passes on */
    bool exclusive;
    bool made_out;
    file_visitor may_delete;
    void *context;
} output_folder;

/* Takes the lock, or fails with NAVPACK_ERROR_CONFLICT. Shards share it; only an exclusive holder
 * may publish. It may be closed whether or not this succeeds.
 *
 * `may_delete` is asked before each file is cleared away, now and on closing. What it refuses is
 * left to the next exclusive holder. */
MUST_USE navpack_status output_folder_open(output_folder *to, const char *out, bool exclusive,
                                           file_visitor may_delete, void *context,
                                           navpack_error *error);

/* Deletes something in the work folder, as far as `may_delete` allows. */
navpack_status output_folder_discard(const output_folder *to, const char *path,
                                     navpack_error *error);

/* Lets those who could use the pack that was there use this tree too, whoever made it and under
 * whatever umask. */
MUST_USE navpack_status output_folder_share(const output_folder *to, const char *path,
                                            navpack_error *error);

/* An exclusive holder also clears away its scratch files and any superseded data. */
void output_folder_close(output_folder *to);

/* Whether the folder holds a pack. A manifest.json that navpack did not write is a conflict. */
MUST_USE navpack_status output_folder_has_pack(const output_folder *to, bool *has_pack,
                                               navpack_error *error);

/* Makes `staged`, a synced data folder within the work folder, the pack with this manifest. */
MUST_USE navpack_status output_folder_publish(const output_folder *to, const char *staged,
                                              span manifest_text, digest id, navpack_error *error);

#endif
