/* A build whose samples come one by one from the caller, in place of a corpus. For one thread at a
 * time. */
#ifndef BUILD_WRITER_H
#define BUILD_WRITER_H

#include <navpack/writer.h>

#include "build/builder.h"
#include "source/records/record.h"

/* Takes the builder's options, and their "out-path" if `folder` is NULL. The builder must outlive
 * the writer. The rows of a table are treated as a file's records are: some are skipped, they are
 * compared only at the end, and their files lie in "data-dir". */
MUST_USE navpack_status writer_open(navpack_writer **out, navpack_builder *builder,
                                    const char *folder, bool takes_rows, navpack_error *error);

/* Adds a record, given as JSON, with what JSON cannot hold. A sample that is refused, or whose
 * image cannot be read, leaves the writer as it was. */
MUST_USE navpack_status writer_add(navpack_writer *to, span record, const record_extras *extras,
                                   navpack_error *error);

/* Checks a caller's array for `extras`. Unless it is single, its first axis is the steps. Its type
 * is given by name, since it may be one that no tensor can have. */
MUST_USE navpack_status writer_take_array(const navpack_tensor *given, const char *dtype,
                                          bool is_single, step_array *out, navpack_error *error);

/* The number of the next sample. */
uint64_t writer_count(const navpack_writer *to);

typedef enum writer_ending {
    WRITER_PUBLISH, /* the builder then has the summary */
    WRITER_DISCARD,
    WRITER_CANCEL, /* discards in haste, and without calling back */
} writer_ending;

/* Frees the writer, whatever the result. */
MUST_USE navpack_status writer_close(navpack_writer *to, writer_ending ending,
                                     navpack_error *error);

#endif
