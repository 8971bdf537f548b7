/* Creating, listing and deleting folders. Every error message starts with the path concerned. */
#ifndef OS_FOLDER_H
#define OS_FOLDER_H

#include "os/file.h"

/* Creates a folder and any missing parents. An existing folder is not an error. */
MUST_USE navpack_status folder_make(const char *path, navpack_error *error);

/* A callback for each entry of a folder. Returning anything but NAVPACK_OK ends the traversal. */
typedef navpack_status (*file_visitor)(const char *path, void *context, navpack_error *error);

/* Calls `visit` with the path of each entry, in byte order of the names. Returns the first status
 * that is not NAVPACK_OK. */
MUST_USE navpack_status folder_list(const char *folder, file_visitor visit, void *context,
                                    navpack_error *error);

/* Deletes a file or a whole tree, without following symbolic links. Entries that cannot be deleted
 * are left silently. Calls `permit`, unless it is NULL, before each entry, and stops if that
 * returns anything but NAVPACK_OK. Nothing else makes this function fail. */
navpack_status folder_remove_tree(const char *path, file_visitor permit, void *context,
                                  navpack_error *error);

/* Deletes a folder if it is empty. Returns whether it was deleted. */
bool folder_remove(const char *path);

/* Renames a folder. Returns NAVPACK_ERROR_CONFLICT if `to` is a folder that is not empty, and
 * NAVPACK_ERROR_NOT_FOUND if `from` does not exist. */
MUST_USE navpack_status folder_rename(const char *from, const char *to, navpack_error *error);

#endif
