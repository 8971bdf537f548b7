/* Recognises tables, such as CSV and Parquet files, which the command does not read. The error for
 * a table includes a line of Python that packs it. */
#ifndef SOURCE_RECORDS_TABLES_H
#define SOURCE_RECORDS_TABLES_H

#include "codec/value.h"

/* Returns the length of a table's file name without its ending, or 0 for any other file. */
size_t tables_stem_length(const char *name);

/* Fails if the file is named as a table and its contents are not JSON. */
MUST_USE navpack_status tables_refuse_file(const char *path, navpack_error *error);

/* Fails if a JSON file is a table as pandas writes it. `outline` is the one object that the file
 * holds. Its arrays need to have only their first items. */
MUST_USE navpack_status tables_refuse_json(const char *path, const value *outline,
                                           navpack_error *error);

#endif
