#include "os/pages.h"

#include <assert.h>
#include <sys/mman.h>

void *pages_take(size_t size)
{
    assert(size % HUGE_PAGE == 0);
    char *mapping =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    /* The system aligns a mapping only to a small page, so the spare ends are given back. */
    const size_t before = -(uintptr_t)mapping % HUGE_PAGE;
    if (before > 0)
        munmap(mapping, before);
    munmap(mapping + before + size, HUGE_PAGE - before);
    madvise(mapping + before, size, MADV_HUGEPAGE);
    return mapping + before;
}

void pages_release(void *pages, size_t size)
{
    munmap(pages, size);
}
