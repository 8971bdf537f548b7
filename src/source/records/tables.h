/* Tables, which navpack does not read. Each gets an error with the line of Python that packs it. */
#ifndef SOURCE_RECORDS_TABLES_H
#define SOURCE_RECORDS_TABLES_H

#include "codec/value.h"

/* The length of a table's file name without its ending, or 0 for any other file. */
size_t tables_stem_length(const char *name);

/* Each succeeds if the file is no table. */
MUST_USE navpack_status tables_refuse_file(const char *path, navpack_error *error);

/* `outline` is the one object that the file holds. Its arrays need only their first items. */
MUST_USE navpack_status tables_refuse_json(const char *path, const value *outline,
                                           navpack_error *error);

#endif
