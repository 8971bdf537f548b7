/* The files that a record names: its map and its layers. */
#ifndef SOURCE_RECORDS_RECORD_FILES_H
#define SOURCE_RECORDS_RECORD_FILES_H

#include "source/source.h"

/* The name as written, but trimmed and with forward slashes. NULL if it is empty. */
MUST_USE navpack_status record_file_name(const value *item, arena *memory, const char **out,
                                         navpack_error *error);

/* The name for the pack, which records no absolute path. */
MUST_USE navpack_status record_file_label(const char *name, arena *memory, const char **out,
                                          navpack_error *error);

/* By a file's name: whether it is in a format that a layer may have, and whether it is any kind of
 * image or array. */
bool record_file_is_layer(const char *name);
bool record_file_is_raster(const char *name);

typedef struct file_search {
    const source *corpus;
    const source_file *records;
    sink *to;
} file_search;

/* Looks beside the file of records, in the corpus's folder if that is another, and if the file is a
 * link, beside its target. */
bool record_file_find(const file_search *search, const char *name, file_path *out);

#endif
