/* Finds the files that a record names: its map and its layers. */
#ifndef SOURCE_RECORDS_RECORD_FILES_H
#define SOURCE_RECORDS_RECORD_FILES_H

#include "source/source.h"

/* Reads a file's name, trims it, turns backslashes into slashes and removes any leading "./". Sets
 * `*out` to NULL if the name is empty. */
MUST_USE navpack_status record_file_name(const value *item, arena *memory, const char **out,
                                         navpack_error *error);

/* Makes the name that the pack records for a file. A pack holds no absolute paths, so those are cut
 * down to their last component. */
MUST_USE navpack_status record_file_label(const char *name, arena *memory, const char **out,
                                          navpack_error *error);

/* These two look only at the name's ending. The first accepts the formats that a layer may have.
 * The second accepts any common format of images or arrays. */
bool record_file_is_layer(const char *name);
bool record_file_is_raster(const char *name);

typedef struct file_search {
    const source *corpus;
    const source_file *records; /* the file that holds the record */
    sink *to;
} file_search;

/* Returns true if the file is found, and writes its path. Looks beside the file of records, then in
 * the corpus's root, and then, if the file of records is a link, beside its target. */
bool record_file_find(const file_search *search, const char *name, file_path *out);

#endif
