/* Writes the report of `navpack show --predictions`: the scores, a histogram of the errors, and the
 * worst predictions. The submission must have its baseline and its traces. */
#ifndef REPORT_ERROR_PAGE_H
#define REPORT_ERROR_PAGE_H

#include "report/choice.h"
#include "score/submission.h"

/* Sorts a buffer of chosen_sample, all of which were scored, so that the worst comes first. */
MUST_USE navpack_status error_page_sort(const submission *result, buffer *samples,
                                        navpack_error *error);

/* Appends the page to `out`. `gallery` holds the chosen_sample to draw, and `name` is that of the
 * file of predictions. */
MUST_USE navpack_status error_page_write(const submission *result, const char *name, span gallery,
                                         buffer *out, navpack_error *error);

#endif
