/* A build whose samples come one by one from the caller, in place of a corpus. For one thread at a
 * time. */
#ifndef BUILD_WRITER_H
#define BUILD_WRITER_H

#include "build/builder.h"
#include "source/records/record.h"

typedef struct writer writer;

/* Takes the builder's options, "out-path" among them. The builder must outlive the writer.
 * The rows of a table are treated as a file's records are: some are skipped, they are compared only
 * at the end, and their files lie in "data-dir". */
MUST_USE navpack_status writer_open(writer **out, navpack_builder *builder, bool takes_rows,
                                    navpack_error *error);

/* Adds a record, given as JSON, with what JSON cannot hold. A sample that is refused, or whose
 * image cannot be read, leaves the writer as it was. */
MUST_USE navpack_status writer_add(writer *to, span record, const record_extras *extras,
                                   navpack_error *error);

typedef enum writer_ending {
    WRITER_PUBLISH, /* the builder then has the summary */
    WRITER_DISCARD,
    WRITER_CANCEL, /* discards in haste, and without calling back */
} writer_ending;

/* Frees the writer, whatever the result. */
MUST_USE navpack_status writer_close(writer *to, writer_ending ending, navpack_error *error);

#endif
