#include "support/scratch.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/check.h"

enum { OPEN_FOLDERS = 8 };

static char home[PATH_MAX];
static size_t source_prefix;

int scratch_enter(void **state)
{
    (void)state;
    const char *base = getenv("TMPDIR");
    const int length = snprintf(home, sizeof home, "%s/navpack-XXXXXX", base ? base : "/tmp");
    return length > 0 && mkdtemp(home) ? chdir(home) : -1;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

int scratch_leave(void **state)
{
    (void)state;
    return chdir("/") != 0 ? -1 : nftw(home, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static int copy_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)place;
    char target[PATH_MAX], block[4096];
    require(snprintf(target, sizeof target, "copy%s", path + source_prefix) > 0);
    if (kind == FTW_D)
        return mkdir(target, 0700);
    FILE *in = fopen(path, "rb"), *out = fopen(target, "wb");
    require(in && out);
    while (!feof(in) && !ferror(in)) {
        const size_t size = fread(block, 1, sizeof block, in);
        require(fwrite(block, 1, size, out) == size);
    }
    return fclose(in) | fclose(out);
}

void scratch_copy(const char *folder)
{
    source_prefix = strlen(folder);
    assert_int_equal(nftw(folder, copy_entry, OPEN_FOLDERS, FTW_PHYS), 0);
}
