/* Allocates memory directly from the operating system, in huge pages where they are available. Huge
 * pages avoid most TLB misses. */
#ifndef OS_PAGES_H
#define OS_PAGES_H

#include "base/common.h"

#define HUGE_PAGE (2 * MIB)

/* Returns zeroed, page-aligned memory, or NULL on failure. A page uses physical memory only after
 * it is first written. */
void *pages_alloc(size_t size);

/* Frees memory from pages_alloc. `size` must be the size that was requested. Accepts NULL. */
void pages_release(void *pages, size_t size);

#endif
