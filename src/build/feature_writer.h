/* Writes a feature table one row at a time, and publishes it. Until then the rows go to a file in
 * the folder's work folder, so an earlier table stays whole whatever happens. */
#ifndef BUILD_FEATURE_WRITER_H
#define BUILD_FEATURE_WRITER_H

#include "build/output_folder.h"
#include "pack/feature_table.h"

typedef struct feature_writer {
    output_folder out;
    file_path draft;
    int fd;
    navpack_tensor form; /* of the first row */
    size_t row_bytes;
    string_list keys;
    hash_map used_keys;
    buffer checksums; /* of uint64_t, one for each row */
} feature_writer;

/* Locks the folder `out`. Fails if it holds a pack, or a table that `overwrite` does not allow it
 * to replace. Call feature_writer_close even if this fails. */
MUST_USE navpack_status feature_writer_open(feature_writer *writer, const char *out, bool overwrite,
                                            navpack_error *error);

/* Every row needs the type and shape of the first, and a key of its own. A data error does not name
 * the key or its source, so the caller should. After any failure, the writer must be closed. */
MUST_USE navpack_status feature_writer_add(feature_writer *writer, const char *key,
                                           const navpack_tensor *row, navpack_error *error);

/* Completes the file and renames it into place. It needs at least one row. */
MUST_USE navpack_status feature_writer_publish(feature_writer *writer, navpack_error *error);

/* Releases the lock, and deletes the file if it was not published. */
void feature_writer_close(feature_writer *writer);

#endif
