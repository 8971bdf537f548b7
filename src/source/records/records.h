/* Records: any corpus of instructions and routes, as JSON Lines or a JSON array. */
#ifndef SOURCE_RECORDS_RECORDS_H
#define SOURCE_RECORDS_RECORDS_H

#include "source/source.h"

/* `path` is one file, or a folder of files named after their splits. */
MUST_USE navpack_status records_open(source *corpus, const char *path, navpack_error *error);

/* What a program may hand over beside a record. With these, its text and its path are optional. */
typedef struct record_extras {
    const image *pixels; /* the map, in place of "image"; or NULL */
    step_set steps;
} record_extras;

/* Loads one record. `extras` is NULL for a record from a file. */
MUST_USE navpack_status records_load_with(const source *corpus, const source_input *input,
                                          const value *entry, const record_extras *extras,
                                          arena *memory, sink *to, navpack_error *error);

/* The rest is shared among the files of this source. */

/* The name that a pack uses for a split, or an error that says what a name may hold. */
MUST_USE navpack_status records_split_name(const char *written, arena *memory, const char **out,
                                           navpack_error *error);

/* Reads "split", or takes the file's. */
MUST_USE navpack_status records_split_of(const source_input *input, const value *entry,
                                         arena *memory, const char **out, navpack_error *error);

#endif
