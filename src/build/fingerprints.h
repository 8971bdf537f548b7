/* The files that a shard looked for, each with its size and time, so that a later run can tell
 * whether the shard is up to date. The list is as text/words.h has it: "SIZE TIME PATH". */
#ifndef BUILD_FINGERPRINTS_H
#define BUILD_FINGERPRINTS_H

#include "base/buffer.h"

#define FINGERPRINTS_NAME "inputs"

/* `name` is the path relative to the corpus, or absolute if the file lies outside it. */
void fingerprints_add(buffer *list, const char *path, const char *name);

/* Fails with NAVPACK_ERROR_CONFLICT, naming the first file under `root` that has changed. */
MUST_USE navpack_status fingerprints_check(const char *folder, const char *root,
                                           navpack_error *error);

/* The same for the first file whose contents differ between two copies of the corpus. */
MUST_USE navpack_status fingerprints_compare(const char *folder, const char *root,
                                             const char *other_root, navpack_error *error);

#endif
