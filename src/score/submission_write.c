/* Formats the scores of a submission as JSON or as a table. */
#include <inttypes.h>
#include <math.h>

#include "codec/json_write.h"
#include "score/submission.h"

/* Writes the metrics that are not NaN, and then ends the JSON object and the line. */
static void write_scores(json_writer *json, const scores *values)
{
    for (metric which = 0; which < METRICS; which++) {
        if (!isnan(values->of[which]))
            json_real(json, metric_names[which], values->of[which]);
    }
    json_close(json, '}');
    buffer_put_char(json->out, '\n');
}

void submission_write_json(const submission *result, buffer *out)
{
    json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    json_count(&json, "samples", result->scored);
    if (result->is_partial)
        json_count(&json, "total_samples", result->count);
    write_scores(&json, &result->means);
}

void submission_write_text(const submission *result, buffer *out)
{
    buffer_format(out, "%-21s%" PRIu64, "samples", result->scored);
    buffer_format(out, result->is_partial ? " of %" PRIu64 "\n" : "\n", result->count);
    buffer_format(out, "\n%-21s%-15s%s\n", "", "predictions", "stop at once");
    for (metric which = 0; which < METRICS; which++) {
        const double mean = result->means.of[which], baseline = result->baseline.of[which];
        if (isnan(mean))
            continue;
        if (isnan(baseline))
            buffer_format(out, "%-21s%.6f\n", metric_names[which], mean);
        else
            buffer_format(out, "%-21s%-14.6f %.6f\n", metric_names[which], mean, baseline);
    }
    buffer_format(out, "\nRule: %s.\n", scorer_description(&result->scorer));
}

navpack_status submission_write_samples(submission *result, buffer *out, navpack_error *error)
{
    for (uint64_t i = 0; i < result->scorer.samples->length; i++) {
        scored_sample sample;
        json_writer json = {.out = out};
        if (!submission_has(result, i))
            continue;
        TRY(scorer_identify(&result->scorer, i, false, &sample, error));
        json_open(&json, NULL, '{');
        json_text(&json, "id", sample.id);
        write_scores(&json, &result->samples[i]);
    }
    return buffer_status(out, error);
}
