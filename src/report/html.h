/* What the reports of `navpack show` have in common. Each is one HTML page with no scripts and no
 * outside files. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "report/choice.h"

enum { HTML_CHART_PIXELS = 160 };

/* Appends everything that comes before the page's first heading. */
void html_start(buffer *out);

/* Appends text with HTML escapes, and with control characters replaced. All text from a corpus or
 * from a user must go through this function. */
void html_text(buffer *out, const char *text);

/* What a page adds to a sample's figure. */
typedef struct figure_note {
    char caption[160]; /* HTML for the caption's first line */
    span route;        /* a predicted route, as the points of a walk_trace */
} figure_note;

typedef void figure_annotator(const void *context, chosen_sample sample, figure_note *out);

/* Draws each chosen_sample of `gallery`, and appends them as figures. `annotate` may be NULL. */
MUST_USE navpack_status html_gallery(const manifest *pack, span gallery, figure_annotator *annotate,
                                     const void *context, buffer *out, navpack_error *error);

#endif
