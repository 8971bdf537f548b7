/* Writes the report of `navpack show` on a pack: its statistics, and a gallery of samples. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/choice.h"
#include "report/statistics.h"

/* Appends the page to `out`. `gallery` holds the chosen_sample to draw. */
MUST_USE navpack_status page_write(const pack_statistics *stats, span gallery, buffer *out,
                                   navpack_error *error);

#endif
