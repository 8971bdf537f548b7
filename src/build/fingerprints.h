/* The files that a shard looked for, each with its size and time, so that a later run can tell
 * whether the shard is up to date. Each entry is "SIZE TIME BASE PATH" and a null byte. BASE is a
 * letter that says which folder a relative PATH starts from. */
#ifndef BUILD_FINGERPRINTS_H
#define BUILD_FINGERPRINTS_H

#include "base/buffer.h"

#define FINGERPRINTS_NAME "inputs"

/* The absolute folders that a shard's relative paths start from. */
typedef struct input_folders {
    const char *corpus;
    const char
        *working; /* for files outside the corpus, such as those of --maps; NULL skips them */
} input_folders;

/* `name` is the path relative to the corpus, or the same as `path` if the file lies outside it. */
void fingerprints_add(buffer *list, const char *path, const char *name);

/* Checks the list in the shard's `folder`. Fails with NAVPACK_ERROR_CONFLICT, naming the first file
 * that has changed. */
MUST_USE navpack_status fingerprints_check(const char *folder, input_folders inputs,
                                           navpack_error *error);

/* The same for the first file whose contents differ in another copy of the corpus. */
MUST_USE navpack_status fingerprints_compare(const char *folder, input_folders inputs,
                                             const char *other_corpus, navpack_error *error);

#endif
