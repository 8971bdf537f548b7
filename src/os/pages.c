#include "os/pages.h"

#include <sys/mman.h>

/* Smaller allocations use normal pages, because they would waste most of a huge page. */
#define MIN_HUGE_BYTES (HUGE_PAGE / 4)

static size_t mapped_size(size_t size)
{
    return size < MIN_HUGE_BYTES ? MAX(size, 1) : ROUND_UP(size, HUGE_PAGE);
}

void *pages_alloc(size_t size)
{
    const size_t kept = mapped_size(size), spare = size < MIN_HUGE_BYTES ? 0 : HUGE_PAGE;
    char *mapping = size > SIZE_MAX / 4 ? MAP_FAILED
                                        : mmap(NULL, kept + spare, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (!spare)
        return mapping;
    /* mmap only aligns to a normal page. So one extra huge page was mapped, and the parts before
     * and after the aligned range are now unmapped. */
    const size_t before = -(uintptr_t)mapping % HUGE_PAGE;
    if (before > 0)
        munmap(mapping, before);
    munmap(mapping + before + kept, spare - before);
#ifdef MADV_HUGEPAGE
    madvise(mapping + before, kept, MADV_HUGEPAGE);
#endif
    return mapping + before;
}

void pages_release(void *pages, size_t size)
{
    if (pages)
        munmap(pages, mapped_size(size));
}
