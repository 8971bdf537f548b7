/* Memory straight from the system, in huge pages where it has them. Those save the processor most
 * of its address translations. */
#ifndef OS_PAGES_H
#define OS_PAGES_H

#include "base/common.h"

#define HUGE_PAGE (2 * MIB)

/* Zeroed and aligned to a page. A page takes memory only once it is written. NULL on failure. */
void *pages_take(size_t size);

/* Accepts NULL. */
void pages_release(void *pages, size_t size);

#endif
