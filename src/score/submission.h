/* Scores a whole split from a file of predictions, in any of the corpora's own forms. */
#ifndef SCORE_SUBMISSION_H
#define SCORE_SUBMISSION_H

#include "base/buffer.h"
#include "score/scorer.h"

typedef struct submission {
    scorer judge;
    scores *samples; /* for each of the split; all NaN for one that does not count */
    uint64_t count;  /* of those that do */
    scores means;    /* NaN unless all of them have the metric */
    buffer warnings; /* as text/words.h has them */
} submission;

typedef struct submission_request {
    const manifest *pack;
    const char *split;
    double radius;    /* or NaN */
    const char *path; /* of the predictions, or NULL */
    /* Without a path, this gives the predictions in pieces, and then NAVPACK_END. Each piece is a
     * JSON document in any of the forms, and must stay valid until the next call. */
    navpack_status (*next_piece)(void *context, span *text, navpack_error *error);
    void *context;
} submission_request;

/* `out` must be freed whether or not this succeeds. */
MUST_USE navpack_status submission_score(submission *out, const submission_request *request,
                                         navpack_error *error);
void submission_free(submission *result);

/* Each appends: the means as one JSON object, or as a table; a line of JSON for each sample. */
void submission_write_json(const submission *result, buffer *out);
void submission_write_text(const submission *result, buffer *out);
MUST_USE navpack_status submission_write_samples(submission *result, buffer *out,
                                                 navpack_error *error);

#endif
