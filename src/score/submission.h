/* Scores a whole split from a set of predictions, in any of the corpora's submission formats. */
#ifndef SCORE_SUBMISSION_H
#define SCORE_SUBMISSION_H

#include <math.h>

#include "base/buffer.h"
#include "score/scorer.h"
#include "text/string_list.h"

typedef struct submission {
    scorer scorer;
    scores *samples;    /* one for each sample of the split; all NaN if it was not scored */
    uint64_t count;     /* the number of samples that count */
    uint64_t scored;    /* how many of those have a prediction */
    bool is_partial;    /* the results say both numbers */
    scores means;       /* a mean is NaN unless every scored sample has that metric */
    scores baseline;    /* if requested, the means of an agent that stops at once */
    walk_trace *traces; /* if requested, one for each sample of the split */
    string_list warnings;
    arena memory; /* holds the traces */
} submission;

typedef struct submission_request {
    const manifest *pack;
    const char *split;
    scoring_options options;
    bool partial; /* score only the samples that have a prediction */
    bool with_baseline, with_traces;
    const char *path; /* the file of predictions, or NULL to use `next_piece` */
    /* Returns the predictions one piece at a time, and then NAVPACK_END. Each piece is a JSON
     * document in any of the formats, and must stay valid until the next call. */
    navpack_status (*next_piece)(void *context, span *text, navpack_error *error);
    void *context;
} submission_request;

static inline bool submission_has(const submission *result, uint64_t sample)
{
    return !isnan(result->samples[sample].of[METRIC_LENGTH]);
}

/* Every sample that counts must have a prediction, unless the request is partial or for VLN-DUET's
 * rule. Call submission_free even if this fails. */
MUST_USE navpack_status submission_score(submission *out, const submission_request *request,
                                         navpack_error *error);
void submission_free(submission *result);

/* Returns the steps within an entry, or else `prediction` itself. */
const value *submission_steps_of(const value *prediction);

/* These append to `out`. The first writes the means as one JSON object, the second writes them as a
 * table beside the baseline, and the third writes a line of JSON for each scored sample. */
void submission_write_json(const submission *result, buffer *out);
void submission_write_text(const submission *result, buffer *out);
MUST_USE navpack_status submission_write_samples(submission *result, buffer *out,
                                                 navpack_error *error);

#endif
