#include "os/access.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#define ACL_ATTRIBUTE "system.posix_acl_access"
#define PATH_HAS_ACL(path) (getxattr(path, ACL_ATTRIBUTE, NULL, 0) > 0)
#define FILE_HAS_ACL(fd) (fgetxattr(fd, ACL_ATTRIBUTE, NULL, 0) > 0)
#else
/* Only POSIX ACLs change the meaning of the group permission bits, so other kinds can be
 * ignored. */
#define PATH_HAS_ACL(path) false
#define FILE_HAS_ACL(fd) false
#endif

enum {
    OWNER_BITS = 0700,
    GROUP_BITS = 070,
    OTHER_BITS = 07,
    OTHERS_READ = 044,
    OTHERS_WRITE = 022
};

file_access access_of(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return (file_access){0};
    return (file_access){true, PATH_HAS_ACL(path), info.st_uid, info.st_gid,
                         info.st_mode & ALLPERMS};
}

tree_access access_for_replacing(const char *file, const char *folder)
{
    tree_access result = {access_of(file), access_of(folder)};
    result.folders.known &= result.files.known;
    result.folders.owner = result.files.owner;
    /* If only the owner may read the file, keep the new folders private to the owner too. */
    if (!(result.files.mode & OTHERS_READ))
        result.folders.mode &= OWNER_BITS;
    /* In a sticky folder such as /tmp, other users may add files but not replace them. So they get
     * no write permission on the new folders. */
    if (result.folders.mode & S_ISVTX)
        result.folders.mode &= ~(uint32_t)OTHERS_WRITE;
    return result;
}

/* Sets the group, mode and owner of `fd`, whose status is `current`. `kept` is a mask of the
 * current mode bits to keep in addition to the wanted ones. */
static void apply_access(int fd, const struct stat *current, file_access wanted, uint32_t kept)
{
    const bool regrouped =
        current->st_gid != wanted.group && fchown(fd, (uid_t)-1, wanted.group) == 0;
    const bool same_group =
        wanted.has_acl ? FILE_HAS_ACL(fd) : regrouped || current->st_gid == wanted.group;
    uint32_t mode = wanted.mode & ACCESSPERMS;
    /* If the file could not get the wanted group or ACL, the group bits would apply to the wrong
     * users. Give the group only the permissions that all other users have. */
    if (!same_group)
        mode = (mode & ~(uint32_t)GROUP_BITS) | (mode & OTHER_BITS) << 3;
    mode |= current->st_mode & kept & ~(uint32_t)(regrouped ? GROUP_BITS : 0);
    if (mode != (current->st_mode & ALLPERMS))
        fchmod(fd, (mode_t)mode);
    /* Change the owner last, because afterwards this process may no longer change the file. */
    const bool chowned =
        current->st_uid == wanted.owner || fchown(fd, wanted.owner, (gid_t)-1) == 0;
    (void)chowned;
}

void access_set(int fd, file_access wanted)
{
    struct stat current;
    if (wanted.known && fstat(fd, &current) == 0)
        apply_access(fd, &current, wanted, 0);
}

static bool is_owned_by_user(const struct stat *info)
{
    return info->st_uid == geteuid() && (S_ISREG(info->st_mode) || S_ISDIR(info->st_mode));
}

/* Opens a file or folder that this user owns, or returns -1.
 *
 * Other users may write in these folders, so all changes go through the descriptor. Otherwise
 * someone could swap an entry for a symbolic link, and make root change the owner of another
 * file. */
static int open_if_owned(int folder, const char *name, struct stat *info)
{
    if (fstatat(folder, name, info, AT_SYMLINK_NOFOLLOW) != 0 || !is_owned_by_user(info))
        return -1;
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, info) != 0 || !is_owned_by_user(info)))
        file_close(&fd);
    return fd;
}

void access_grant(const char *path, file_access wanted)
{
    struct stat current;
    int fd = wanted.known ? open_if_owned(AT_FDCWD, path, &current) : -1;
    if (fd >= 0)
        apply_access(fd, &current, wanted, ALLPERMS);
    file_close(&fd);
}

typedef struct tree_walk {
    const tree_access *wanted;
    file_visitor permit;
    void *context;
} tree_walk;

/* Grants access to the entry `name` of the open folder `parent`, and to everything below it. */
static navpack_status grant_entry(const tree_walk *walk, int parent, const char *name,
                                  navpack_error *error)
{
    struct stat current;
    TRY(walk->permit(name, walk->context, error));
    int fd = open_if_owned(parent, name, &current);
    if (fd < 0)
        return NAVPACK_OK;
    DIR *folder = S_ISDIR(current.st_mode) ? fdopendir(fd) : NULL;
    navpack_status status = NAVPACK_OK;
    for (const struct dirent *entry; folder && status == NAVPACK_OK && (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = grant_entry(walk, fd, entry->d_name, error);
    }
    apply_access(fd, &current,
                 S_ISDIR(current.st_mode) ? walk->wanted->folders : walk->wanted->files, ALLPERMS);
    if (folder)
        closedir(folder);
    else
        file_close(&fd);
    return status;
}

navpack_status access_grant_tree(const char *path, const tree_access *wanted, file_visitor permit,
                                 void *context, navpack_error *error)
{
    if (!wanted->folders.known)
        return NAVPACK_OK;
    return grant_entry(&(tree_walk){wanted, permit, context}, AT_FDCWD, path, error);
}
