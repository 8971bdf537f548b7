/* Finds the annotation files of a published corpus, laid out as it is downloaded or used. */
#ifndef SOURCE_ROUTES_FILES_H
#define SOURCE_ROUTES_FILES_H

#include "source/source.h"

/* REVERIE's objects, as VLN-DUET has them. */
#define ROUTE_BOXES_FILE "BBoxes.json"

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

/* The folder that holds a file; "." if its path names none. */
MUST_USE navpack_status route_files_folder_of(const char *path, file_path *out,
                                              navpack_error *error);

/* Whether this is the name of one of VLN-CE's _gt files, which hold dense paths. */
bool route_files_is_dense(const char *name);

/* Looks for a file or folder of that name in the corpus's folder, beside its files, and above a
 * folder such as annotations/ that holds them. NULL if there is none. */
const char *route_files_find_near(source *corpus, const char *name, file_kind kind);

/* Warns if PATH.gz lies beside a file that is read, and has other contents. */
void route_files_check_copy(source *corpus, const char *path);

/* Shows a file's entries to `visit` until it returns false, whatever --read-limit and --shard say.
 * Broken entries are left out: the build reports them when it loads them. */
typedef bool (*entry_visitor)(const value *entry, arena *memory, void *context);
MUST_USE navpack_status route_files_each_entry(const source_file *file, entry_visitor visit,
                                               void *context, navpack_error *error);

/* Whether a file is there, as it is named or gzipped. Gives its path either way. */
bool route_files_find_plain(const char *folder, const char *name, file_path *out);

#endif
