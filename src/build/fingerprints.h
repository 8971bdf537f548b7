/* A list of the files that a shard looked for, with the size and modification time of each. A later
 * run uses the list to decide whether the shard is up to date.
 *
 * Each entry is "SIZE TIME BASE PATH" and a NUL. SIZE and TIME are "-" for a missing file. BASE is
 * a letter that says which folder a relative PATH starts from: "c" for the corpus, or "w" for the
 * working directory. */
#ifndef BUILD_FINGERPRINTS_H
#define BUILD_FINGERPRINTS_H

#include "base/buffer.h"

#define FINGERPRINTS_NAME "inputs"

/* The absolute folders that a shard's relative paths start from. */
typedef struct input_folders {
    const char *corpus;
    /* For files outside the corpus, such as those under --maps. If NULL, they are not checked. */
    const char *working;
} input_folders;

/* Appends an entry for the file at `path`. `name` is its path relative to the corpus, or equals
 * `path` if the file is outside the corpus. */
void fingerprints_add(buffer *list, const char *path, const char *name);

/* Checks the list stored in the shard's `folder` against the files as they are now. Fails with
 * NAVPACK_ERROR_CONFLICT, naming the first file whose size or time has changed. */
MUST_USE navpack_status fingerprints_check(const char *folder, input_folders inputs,
                                           navpack_error *error);

/* Compares the contents of each listed file with its counterpart in another copy of the corpus.
 * Fails with NAVPACK_ERROR_CONFLICT, naming the first file that differs. */
MUST_USE navpack_status fingerprints_compare(const char *folder, input_folders inputs,
                                             const char *other_corpus, navpack_error *error);

#endif
