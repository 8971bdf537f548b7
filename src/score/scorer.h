/* Scores predictions for the samples of one split, by the rule that each was packed with. */
#ifndef SCORE_SCORER_H
#define SCORE_SCORER_H

#include "dataset/dataset.h"
#include "pack/manifest.h"
#include "route/metrics.h"

/* For one thread. */
typedef struct scorer {
    const manifest *pack;
    dataset *samples;
    dataset_cursor *at;
    nav_graph net;
    graph_search *search;
    route_rule rule; /* of the first sample */
    double radius;
    navpack_error warning; /* about the pack; its message may be empty */
    arena memory;          /* for one sample */
} scorer;

/* `radius` is NaN unless given. The pack must outlive the scorer, which must be closed whether or
 * not this succeeds. */
MUST_USE navpack_status scorer_open(scorer *self, const manifest *pack, const char *split,
                                    double radius, navpack_error *error);
void scorer_close(scorer *self);

/* What a sample is known by. Valid until the scorer's next call. */
typedef struct scored_sample {
    const char *id;
    const char *other_id; /* RxR-CE's instruction_id, if it was asked for; or NULL */
    bool counts;          /* it has an answer, and the official scorer takes it */
} scored_sample;

MUST_USE navpack_status scorer_identify(scorer *self, uint64_t sample, bool with_other_id,
                                        scored_sample *out, navpack_error *error);

/* Scores a sample that counts. `steps` is a list of node ids or points, in any corpus's form, and
 * `object` is REVERIE's predicted object or NULL. Errors name neither the sample nor a file of
 * predictions. */
MUST_USE navpack_status scorer_score(scorer *self, uint64_t sample, const value *steps,
                                     const value *object, scores *out, navpack_error *error);

#endif
