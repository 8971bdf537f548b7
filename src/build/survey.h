/* The finish's first pass over the spool. It settles all that depends on the whole corpus: the
 * fields, the splits, the vocabulary, and which samples must go because they clash with others. */
#ifndef BUILD_SURVEY_H
#define BUILD_SURVEY_H

#include "build/admission.h"
#include "build/run.h"

/* The range of the paths' points. */
typedef struct extent {
    point least, most;      /* in pixels */
    double low[2], high[2]; /* in the corpus's units */
} extent;

/* Zero it to start. */
typedef struct survey {
    admission gate;
    buffer skipped; /* the text of skipped.jsonl */
    table refused;  /* the inputs whose samples are left out */

    buffer token_ids;
    extent range;
    uint64_t paths;
} survey;

/* Also completes the run's vocabulary, and its summary's splits and skips. */
MUST_USE navpack_status survey_take(survey *out, build_run *run, const harvest *crop,
                                    navpack_error *error);
void survey_free(survey *found);

/* Warns of whatever suggests a mistake in the options. */
void survey_advise(const survey *found, build_run *run);

#endif
