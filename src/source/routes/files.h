/* Finds the annotation files of a published corpus, in the layout of its download or of the
 * projects that use it. */
#ifndef SOURCE_ROUTES_FILES_H
#define SOURCE_ROUTES_FILES_H

#include "source/source.h"

/* The single file in which VLN-DUET keeps REVERIE's objects. */
#define ROUTE_BOXES_FILE "BBoxes.json"

/* What the name of a Matterport3D graph file has after the name of its scan. */
#define ROUTE_GRAPH_SUFFIX "_connectivity"

/* How to recognise the annotation files of one corpus. */
typedef struct route_format {
    bool (*matches)(const value *entry); /* `entry` may be any value, or NULL */
    /* If each file is one object, as in VLN-CE, the key of its array of entries. Otherwise NULL. */
    const char *array_key;
    /* Optional. Like `matches`, for an entry that has token ids and no text. */
    bool (*matches_without_text)(const value *entry);
} route_format;

/* Returns true if `path` is a file with entries of this format, or a folder that has such files and
 * is not a corpus of records. */
bool route_files_recognize(const route_format *format, const char *path);

/* Adds the corpus's files, each with its split, and sets its root. */
MUST_USE navpack_status route_files_add(const route_format *format, source *corpus,
                                        const char *path, navpack_error *error);

/* Returns true for the name of one of VLN-CE's _gt files, which hold dense paths. */
bool route_files_is_dense(const char *name);

/* Returns the path of a file or folder called `name`, or NULL if there is none. Looks in the
 * corpus's root, then beside its first annotation file, and then one level up if that file is in a
 * folder such as annotations/. */
const char *route_files_find_near(source *corpus, const char *name, file_kind kind);

#endif
