/* Writes the report of `navpack show`: one self-contained HTML page with no scripts. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/statistics.h"

/* Appends the page to `out`. The gallery shows `only_split`, or every split if that is NULL. It
 * shows consecutive samples from index `first` on; if `first` is negative, it shows samples spread
 * evenly over each split. */
MUST_USE navpack_status page_write(const pack_statistics *stats, const pack_split *only_split,
                                   int64_t first, buffer *out, navpack_error *error);

#endif
