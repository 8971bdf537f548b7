/* Folders. Every error starts with the path concerned. */
#ifndef OS_FOLDER_H
#define OS_FOLDER_H

#include "os/file.h"

/* Makes a folder and its parents, unless they exist. */
MUST_USE navpack_status folder_make(const char *path, navpack_error *error);

typedef navpack_status (*file_visitor)(const char *path, void *context, navpack_error *error);

/* Visits a folder's entries in byte order, until one visit does not return NAVPACK_OK. */
MUST_USE navpack_status folder_list(const char *folder, file_visitor visit, void *context,
                                    navpack_error *error);

/* Deletes a file or a whole tree as far as it can, without following links. `permit`, which may be
 * NULL, is asked before each entry. Only its refusal is a failure. */
navpack_status folder_remove_tree(const char *path, file_visitor permit, void *context,
                                  navpack_error *error);

/* Deletes a folder if it is empty, and says whether it did. */
bool folder_remove(const char *path);

/* Renames a folder. NAVPACK_ERROR_CONFLICT if `to` is a folder that holds something, and
 * NAVPACK_ERROR_NOT_FOUND if `from` is gone. */
MUST_USE navpack_status folder_rename(const char *from, const char *to, navpack_error *error);

#endif
