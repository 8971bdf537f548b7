/* Finds the annotation files of a published corpus, laid out as it is downloaded or used. */
#ifndef SOURCE_ROUTES_FILES_H
#define SOURCE_ROUTES_FILES_H

#include "source/source.h"

typedef struct route_format {
    bool (*matches)(const value *entry);
    const char *array_key; /* of the entries within a file's one object, or NULL */
} route_format;

/* Whether a file, or a folder that has no records, has entries of this format. */
bool route_files_recognize(const route_format *format, const char *path);

/* Adds the corpus's files, each with its split, and sets its root. */
MUST_USE navpack_status route_files_add(const route_format *format, source *corpus,
                                        const char *path, navpack_error *error);

/* The length of a JSON file's name or path without its endings; 0 for any other file. */
size_t route_files_stem(const char *name);

/* Looks for a folder of that name in the corpus's, beside its files, and above a folder of them
 * that is named as such folders are. NULL if there is none. */
const char *route_files_find_folder(source *corpus, const char *name);

/* Whether a file is there, as it is named or gzipped. Gives its path either way. */
bool route_files_find_plain(const char *folder, const char *name, file_path *out);

#endif
