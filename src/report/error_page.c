#include "report/error_page.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "report/html.h"

enum { MAX_BINS = 24, NUMBER_SIZE = 32 };

/* How far a prediction stops from its goal. VLN-CE's rule has no such metric, since that needs the
 * scenes' meshes, so there it is the straight line. */
static double error_of(const submission *result, uint64_t sample)
{
    const double by_rule = result->samples[sample].of[METRIC_NAV_ERROR];
    return isnan(by_rule) ? result->traces[sample].straight_error : by_rule;
}

static const char *unit_of(const submission *result)
{
    const route_rule rule = result->scorer.rule;
    return rule == RULE_POINTS ? " units" : rule == RULE_STREETS ? " hops" : " m";
}

typedef struct ranked_sample {
    double error, ndtw;
    chosen_sample sample;
} ranked_sample;

static int worst_first(const void *first, const void *second)
{
    const ranked_sample *a = first, *b = second;
    if (a->error != b->error)
        return a->error > b->error ? -1 : 1;
    if (a->ndtw != b->ndtw)
        return a->ndtw < b->ndtw ? -1 : 1;
    return a->sample.index < b->sample.index ? -1 : 1;
}

navpack_status error_page_sort(const submission *result, buffer *samples, navpack_error *error)
{
    chosen_sample *chosen = BUFFER_ITEMS(samples, chosen_sample);
    const size_t count = BUFFER_COUNT(samples, chosen_sample);
    ranked_sample *ranked = calloc(count + 1, sizeof *ranked);
    if (!ranked)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const double ndtw = result->samples[chosen[i].index].of[METRIC_NDTW];
        ranked[i] =
            (ranked_sample){error_of(result, chosen[i].index), isnan(ndtw) ? 0 : ndtw, chosen[i]};
    }
    qsort(ranked, count, sizeof *ranked, worst_first);
    for (size_t i = 0; i < count; i++)
        chosen[i] = ranked[i].sample;
    free(ranked);
    return NAVPACK_OK;
}

static const char *format_score(char out[NUMBER_SIZE], metric which, double score)
{
    const double size = fabs(score);
    if (isnan(score))
        return "";
    const bool is_distance = which == METRIC_LENGTH || which == METRIC_NAV_ERROR;
    if (is_distance && size > 0 && (size < 1e-2 || size >= 1e9))
        snprintf(out, NUMBER_SIZE, "%.3g", score);
    else
        snprintf(out, NUMBER_SIZE, "%.*f", size >= 100 ? 1 : size > 1 ? 2 : 3, score);
    return out;
}

static void write_scores(const submission *result, buffer *out)
{
    char own[NUMBER_SIZE], baseline[NUMBER_SIZE];
    buffer_put(out, "<section><h2>Scores</h2>\n<table>\n<tr><th><th>predictions<th>stop at once\n");
    for (metric which = 0; which < METRICS; which++) {
        if (!isnan(result->means.of[which]))
            buffer_format(out, "<tr><td>%s<td>%s<td>%s\n", metric_names[which],
                          format_score(own, which, result->means.of[which]),
                          format_score(baseline, which, result->baseline.of[which]));
    }
    buffer_put(out, "</table>\n<p><small>");
    if (isinf(result->scorer.radius)) {
        buffer_put(out, "Distances are straight, in the corpus's units. "
                        "<code>--radius</code> adds the success rate and the other metrics.");
    } else {
        buffer_put(out, "Rule: ");
        html_text(out, scorer_description(&result->scorer));
        buffer_put(out, ".");
    }
    buffer_put(out, "</small></section>\n");
}

/* Returns 1, 2 or 5 times a power of ten: the least such width for which MAX_BINS bins are enough.
 */
static double bin_width(const submission *result)
{
    double largest = 0;
    for (uint64_t i = 0; i < result->scorer.samples->length; i++) {
        if (submission_has(result, i) && isfinite(error_of(result, i)))
            largest = MAX(largest, error_of(result, i));
    }
    const double least = largest / (MAX_BINS - 1), power = pow(10, floor(log10(least)));
    if (!(power > 0) || (result->scorer.rule == RULE_STREETS && least < 1))
        return 1;
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void write_histogram(const submission *result, buffer *out)
{
    const double width = bin_width(result);
    uint64_t counts[MAX_BINS] = {0}, tallest = 1;
    size_t bins = 1;
    for (uint64_t i = 0; i < result->scorer.samples->length; i++) {
        if (!submission_has(result, i))
            continue;
        const size_t bin = (size_t)MIN(error_of(result, i) / width, MAX_BINS - 1);
        counts[bin]++;
        tallest = MAX(tallest, counts[bin]);
        bins = MAX(bins, bin + 1);
    }
    buffer_format(out,
                  "<section><h2>%s from the goal</h2>\n<p>Each bar covers %g%s, and the tallest "
                  "holds %" PRIu64 " prediction%s.\n<div class=\"chart\">\n",
                  result->scorer.rule == RULE_VLNCE ? "Straight-line distance" : "Distance", width,
                  unit_of(result), tallest, tallest == 1 ? "" : "s");
    for (size_t bin = 0; bin < bins; bin++)
        buffer_format(
            out, "<div style=\"height: %" PRIu64 "px\" title=\"from %g: %" PRIu64 "\"></div>\n",
            DIVIDE_UP(counts[bin] * HTML_CHART_PIXELS, tallest), (double)bin * width, counts[bin]);
    buffer_put(out, "</div>\n<div class=\"axis\">");
    for (size_t bin = 0; bin < bins; bin++)
        buffer_format(out, bin % 2 ? "<div></div>" : "<div>%g</div>", (double)bin * width);
    buffer_put(out, "</div></section>\n");
}

static void annotate_prediction(const void *context, chosen_sample sample, figure_note *out)
{
    const submission *result = context;
    char distance[NUMBER_SIZE], similarity[NUMBER_SIZE];
    const double ndtw = result->samples[sample.index].of[METRIC_NDTW];
    const double missed_by = error_of(result, sample.index);
    if (result->scorer.rule == RULE_STREETS)
        snprintf(distance, sizeof distance, "%.0f", missed_by);
    else
        format_score(distance, METRIC_NAV_ERROR, missed_by);
    snprintf(out->caption, sizeof out->caption, "<b>%s%s from the goal</b>%s%s<br>", distance,
             unit_of(result), isnan(ndtw) ? "" : ", nDTW ",
             format_score(similarity, METRIC_NDTW, ndtw));
    out->route = result->traces[sample.index].points;
}

navpack_status error_page_write(const submission *result, const char *name, span gallery,
                                buffer *out, navpack_error *error)
{
    html_start(out);
    buffer_put(out, "<h1>");
    html_text(out, file_base_name(name));
    buffer_format(out, "</h1>\n<p><small>%" PRIu64 " of the %" PRIu64 " samples of ",
                  result->scored, result->count);
    html_text(out, result->scorer.samples->split);
    buffer_put(out, ", in ");
    html_text(out, file_base_name(result->scorer.pack->folder));
    buffer_put(out, "</small>\n<div class=\"columns\">\n");
    write_scores(result, out);
    write_histogram(result, out);
    buffer_put(out, "</div>\n<h2>Predictions, worst first</h2>\n<p>The <b class=\"true\">true "
                    "route</b> runs from the yellow dot to the green diamond. The <b "
                    "class=\"predicted\">predicted route</b> stops at the square.\n");
    TRY(html_gallery(result->scorer.pack, gallery, annotate_prediction, result, out, error));
    buffer_put(out, "</html>\n");
    return buffer_status(out, error);
}
