/* Preloaded into Ray's workers. Once a test makes the file FOLDER/fsync or FOLDER/link, the first
 * worker to make that call in a build leaves its number in the link FOLDER/stalled, and waits to be
 * killed. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef FOLDER
#define FOLDER "."
#endif

int stalled_fsync(int fd) __asm__("fsync");
int stalled_link(const char *from, const char *to) __asm__("link");

static void stall(const char *trigger, const char *path)
{
    char number[32];
    snprintf(number, sizeof number, "%d", getpid());
    if (!strstr(path, "/.navpack/") || unlink(trigger) != 0 ||
        symlink(number, FOLDER "/stalled") != 0)
        return;
    for (;;)
        pause();
}

int stalled_fsync(int fd)
{
    char name[64], path[PATH_MAX] = "";
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    if (readlink(name, path, sizeof path - 1) > 0)
        stall(FOLDER "/fsync", path);
    return (int)syscall(SYS_fsync, fd);
}

int stalled_link(const char *from, const char *to)
{
    stall(FOLDER "/link", to);
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}
