/* What the reports of `navpack show` have in common. Each is one HTML page with no scripts and no
 * outside files. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "report/overlay.h"

enum { HTML_CHART_PIXELS = 160 };

/* Appends everything that comes before the page's first heading. */
void html_start(buffer *out);

/* Appends text with HTML escapes, and with control characters replaced. All text from a corpus or
 * from a user must go through this function. */
void html_text(buffer *out, const char *text);

/* Draws a sample, and appends it as a figure. `note` is HTML for the caption's first line. */
MUST_USE navpack_status html_figure(const manifest *pack, overlay_request request, const char *note,
                                    buffer *out, navpack_error *error);

#endif
