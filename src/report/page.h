/* The report: one HTML page that needs no other file, and runs no script. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/statistics.h"

/* The gallery shows `only`, or every split if that is NULL. It starts at sample `first`, or is
 * spread over the split if that is negative. */
MUST_USE navpack_status page_write(const pack_statistics *found, const pack_split *only,
                                   int64_t first, buffer *out, navpack_error *error);

#endif
