/* A build whose samples come one at a time from the caller instead of from a corpus. Only one
 * thread may use a writer at a time. */
#ifndef BUILD_WRITER_H
#define BUILD_WRITER_H

#include <navpack/writer.h>

#include "build/builder.h"
#include "source/records/record.h"

/* Opens a writer with the builder's options. If `folder` is NULL, the "out-path" option is used.
 * The builder must outlive the writer.
 *
 * Set `takes_rows` when the samples are the rows of a table. Rows are treated like the records of a
 * file: unusable ones are skipped, they are checked against each other only at the end, and the
 * files that they name are looked for in "data-dir". */
MUST_USE navpack_status writer_open(navpack_writer **out, navpack_builder *builder,
                                    const char *folder, bool takes_rows, navpack_error *error);

/* Adds a record, given as JSON. `extras` holds its images and arrays, which JSON cannot carry. If
 * the sample is rejected or its image cannot be read, the writer is unchanged and can still be
 * used. */
MUST_USE navpack_status writer_add(navpack_writer *writer, span record, const record_extras *extras,
                                   navpack_error *error);

/* Checks a caller's array and describes it in `out`, for use in `record_extras`. The data is not
 * copied. Unless `is_single` is set, the first axis is the episode's steps. `dtype` is the type's
 * name, because the caller may have a type that navpack_dtype cannot express. */
MUST_USE navpack_status writer_take_array(const navpack_tensor *given, const char *dtype,
                                          bool is_single, step_array *out, navpack_error *error);

/* Returns the number of samples added so far, which is also the next sample's index. */
uint64_t writer_count(const navpack_writer *writer);

typedef enum writer_ending {
    WRITER_PUBLISH, /* publish the pack; the builder then has the summary */
    WRITER_DISCARD, /* delete what was written */
    /* Discard without progress callbacks, and leave slow deletions for the next build. */
    WRITER_CANCEL,
} writer_ending;

/* Finishes as `ending` says. The writer is freed even if this fails. */
MUST_USE navpack_status writer_close(navpack_writer *writer, writer_ending ending,
                                     navpack_error *error);

#endif
