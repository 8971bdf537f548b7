/* Scores predictions for the samples of one split, one sample at a time, by the rule that the pack
 * records for its corpus. */
#ifndef SCORE_SCORER_H
#define SCORE_SCORER_H

#include "dataset/dataset.h"
#include "pack/manifest.h"
#include "route/metrics.h"

/* What the user may choose about the rule. */
typedef struct scoring_options {
    double radius;       /* of success, for a pack with no official rule; NaN for any other */
    const char *variant; /* "duet" for VLN-DUET's rule; "official" or NULL for the corpus's own */
    /* Without a radius, give the metrics that need none, and accept any start. */
    bool is_radius_optional;
    /* Accept a walk on a graph that jumps. Only VLN-DUET's rule can score one, so with any other
     * rule, set this only for scorer_trace. */
    bool accepts_jumps;
} scoring_options;

/* Only one thread may use a scorer at a time. */
typedef struct scorer {
    const manifest *pack;
    dataset *samples;
    dataset_cursor *cursor;
    nav_graph graph;      /* empty unless the rule walks on a graph */
    graph_search *search; /* NULL unless the rule walks on a graph */
    route_rule rule;      /* the rule of the split's first sample */
    double radius;        /* infinite if it was optional and not given */
    bool as_duet, accepts_jumps;
    navpack_error warning; /* a warning about the pack; its message is empty if there is none */
    arena memory;          /* reset for each sample */
} scorer;

/* The pack must outlive the scorer. Call scorer_close even if this fails. */
MUST_USE navpack_status scorer_open(scorer *state, const manifest *pack, const char *split,
                                    scoring_options options, navpack_error *error);
void scorer_close(scorer *state);

/* A sample's ids. The strings are valid until the next call on the scorer. */
typedef struct scored_sample {
    const char *id;
    const char *other_id; /* RxR-CE's instruction_id if `with_other_id` was set; otherwise NULL */
    bool counts;          /* the sample has a reference path, and the official scorer includes it */
} scored_sample;

MUST_USE navpack_status scorer_identify(scorer *state, uint64_t sample, bool with_other_id,
                                        scored_sample *out, navpack_error *error);

/* Says which rule the scorer follows. */
static inline const char *scorer_description(const scorer *state)
{
    return state->as_duet ? duet_description : rule_descriptions[state->rule];
}

/* Scores a sample for which `counts` is true. `steps` is a list of node ids or points, in any
 * corpus's format, or NULL for an agent that stops at once. `object` is REVERIE's predicted object,
 * or NULL. Errors do not name the sample or the file of predictions, so the caller should. */
MUST_USE navpack_status scorer_score(scorer *state, uint64_t sample, const value *steps,
                                     const value *object, scores *out, navpack_error *error);

/* A prediction as it lies on the map. */
typedef struct walk_trace {
    span points;           /* of point, with the corpus's two units as `row` and `column` */
    double straight_error; /* from its end to the goal, in those units */
} walk_trace;

/* Reads the `steps` of any sample, whether or not it counts. The points are put in `memory`. */
MUST_USE navpack_status scorer_trace(scorer *state, uint64_t sample, const value *steps,
                                     arena *memory, walk_trace *out, navpack_error *error);

#endif
