/* Scores a whole split from a set of predictions, in any of the corpora's submission formats. */
#ifndef SCORE_SUBMISSION_H
#define SCORE_SUBMISSION_H

#include "base/buffer.h"
#include "score/scorer.h"
#include "text/string_list.h"

typedef struct submission {
    scorer scorer;
    scores *samples; /* one for each sample of the split; all NaN if the sample does not count */
    uint64_t count;  /* the number of samples that count */
    scores means;    /* a mean is NaN unless every sample that counts has that metric */
    string_list warnings;
} submission;

typedef struct submission_request {
    const manifest *pack;
    const char *split;
    double radius;    /* the success radius, or NaN if none was given */
    const char *path; /* the file of predictions, or NULL to use `next_piece` */
    /* Returns the predictions one piece at a time, and then NAVPACK_END. Each piece is a JSON
     * document in any of the formats, and must stay valid until the next call. */
    navpack_status (*next_piece)(void *context, span *text, navpack_error *error);
    void *context;
} submission_request;

/* Every sample that counts must have a prediction. Call submission_free even if this fails. */
MUST_USE navpack_status submission_score(submission *out, const submission_request *request,
                                         navpack_error *error);
void submission_free(submission *result);

/* These append to `out`. The first writes the means as one JSON object, the second writes them as a
 * table, and the third writes a line of JSON for each sample that counts. */
void submission_write_json(const submission *result, buffer *out);
void submission_write_text(const submission *result, buffer *out);
MUST_USE navpack_status submission_write_samples(submission *result, buffer *out,
                                                 navpack_error *error);

#endif
