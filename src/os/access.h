/* Copies a file's owner, group and permissions to the files that replace it.
 *
 * This is best effort and never an error, because only root can change a file's owner, and some
 * file systems have no permissions. */
#ifndef OS_ACCESS_H
#define OS_ACCESS_H

#include "os/folder.h"

/* A file's owner, group and permissions. Applying a zeroed file_access changes nothing. */
typedef struct file_access {
    bool known;   /* false if the file could not be examined */
    bool has_acl; /* if so, the group bits of `mode` are the ACL's mask */
    uint32_t owner, group, mode;
} file_access;

/* Returns the access of an existing file or folder. Follows symbolic links. */
file_access access_of(const char *path);

/* Sets an open file's access to `wanted`, removing any other permissions. */
void access_set(int fd, file_access wanted);

/* The access to give to the files and to the folders of a directory tree. */
typedef struct tree_access {
    file_access files, folders;
} tree_access;

/* Returns the access for a tree that replaces `file`, which is in `folder`. New files get the
 * access of `file`. New folders get that of `folder`, so that any user who may replace the file may
 * also delete them. */
tree_access access_for_replacing(const char *file, const char *folder);

/* Adds the permissions of `wanted` to a file or folder, and sets its group and owner. Does nothing
 * unless the current user owns it. Does not follow symbolic links. */
void access_grant(const char *path, file_access wanted);

/* Applies access_grant to a whole tree. Calls `permit` before each entry, and stops if that returns
 * anything but NAVPACK_OK. Nothing else makes this function fail. */
MUST_USE navpack_status access_grant_tree(const char *path, const tree_access *wanted,
                                          file_visitor permit, void *context, navpack_error *error);

#endif
