/* Passes a file's owner, group and permissions on to what replaces it. This goes as far as the
 * system allows, and is never an error: only root can give a file away, and some file systems have
 * no permissions. */
#ifndef OS_ACCESS_H
#define OS_ACCESS_H

#include "os/folder.h"

/* Zeroed, it changes nothing. */
typedef struct file_access {
    bool known;
    bool has_acl; /* then the group's bits are the most that the list grants, to anyone */
    uint32_t owner, group, mode;
} file_access;

/* Follows symbolic links. */
file_access access_of(const char *path);

/* Gives an open file this access, and no more. */
void access_set(int fd, file_access wanted);

/* For the files and the folders of a tree. */
typedef struct tree_access {
    file_access files, folders;
} tree_access;

/* For what replaces `file`, which is in `folder`, and all that comes with it. Files are to be like
 * it. Folders are to be like `folder`, so that whoever may replace the file may clear them away. */
tree_access access_for_replacing(const char *file, const char *folder);

/* Adds to the access of a file or folder that this user owns. Links are not followed. */
void access_grant(const char *path, file_access wanted);

/* The same for a whole tree. `permit` is asked before each entry; only its refusal is a failure. */
MUST_USE navpack_status access_grant_tree(const char *path, const tree_access *wanted,
                                          file_visitor permit, void *context, navpack_error *error);

#endif
