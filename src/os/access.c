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
/* Only a POSIX ACL changes what the group's bits mean. */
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
    tree_access both = {access_of(file), access_of(folder)};
    both.folders.known &= both.files.known;
    both.folders.owner = both.files.owner;
    if (!(both.files.mode & OTHERS_READ))
        both.folders.mode &= OWNER_BITS;
    /* In a sticky folder, such as /tmp, others may add files but not replace them. */
    if (both.folders.mode & S_ISVTX)
        both.folders.mode &= ~(uint32_t)OTHERS_WRITE;
    return both;
}

/* `kept` are the bits of the present mode that stay. */
static void apply(int fd, const struct stat *now, file_access wanted, uint32_t kept)
{
    const bool regrouped = now->st_gid != wanted.group && fchown(fd, (uid_t)-1, wanted.group) == 0;
    const bool same_people =
        wanted.has_acl ? FILE_HAS_ACL(fd) : regrouped || now->st_gid == wanted.group;
    uint32_t mode = wanted.mode & ACCESSPERMS;
    /* Bits that were meant for one group must not go to another. */
    if (!same_people)
        mode = (mode & ~(uint32_t)GROUP_BITS) | (mode & OTHER_BITS) << 3;
    mode |= now->st_mode & kept & ~(uint32_t)(regrouped ? GROUP_BITS : 0);
    if (mode != (now->st_mode & ALLPERMS))
        fchmod(fd, (mode_t)mode);
    /* Last, since it ends the right to do the rest. */
    const bool given = now->st_uid == wanted.owner || fchown(fd, wanted.owner, (gid_t)-1) == 0;
    (void)given;
}

void access_set(int fd, file_access wanted)
{
    struct stat now;
    if (wanted.known && fstat(fd, &now) == 0)
        apply(fd, &now, wanted, 0);
}

static bool is_own(const struct stat *info)
{
    return info->st_uid == geteuid() && (S_ISREG(info->st_mode) || S_ISDIR(info->st_mode));
}

/* Others may write in these folders, so all goes by descriptor: a link that is put in an entry's
 * place must not lead root to give away some other file. */
static int open_own(int folder, const char *name, struct stat *info)
{
    if (fstatat(folder, name, info, AT_SYMLINK_NOFOLLOW) != 0 || !is_own(info))
        return -1;
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, info) != 0 || !is_own(info)))
        file_close(&fd);
    return fd;
}

void access_grant(const char *path, file_access wanted)
{
    struct stat now;
    int fd = wanted.known ? open_own(AT_FDCWD, path, &now) : -1;
    if (fd >= 0)
        apply(fd, &now, wanted, ALLPERMS);
    file_close(&fd);
}

typedef struct tree_walk {
    const tree_access *wanted;
    file_visitor permit;
    void *context;
} tree_walk;

static navpack_status grant_entry(const tree_walk *walk, int parent, const char *name,
                                  navpack_error *error)
{
    struct stat now;
    TRY(walk->permit(name, walk->context, error));
    int fd = open_own(parent, name, &now);
    if (fd < 0)
        return NAVPACK_OK;
    DIR *folder = S_ISDIR(now.st_mode) ? fdopendir(fd) : NULL;
    navpack_status status = NAVPACK_OK;
    for (const struct dirent *entry; folder && status == NAVPACK_OK && (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = grant_entry(walk, fd, entry->d_name, error);
    }
    apply(fd, &now, S_ISDIR(now.st_mode) ? walk->wanted->folders : walk->wanted->files, ALLPERMS);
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
