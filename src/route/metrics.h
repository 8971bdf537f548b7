/* Measures how well a predicted walk follows the reference walk, by each corpus's official rule.
 * docs/reference/corpora.md describes the rules. */
#ifndef ROUTE_METRICS_H
#define ROUTE_METRICS_H

#include "base/arena.h"
#include "route/search.h"

/* Packs store these numbers, so they must not change. */
typedef enum route_rule {
    RULE_POINTS = 0,
    RULE_R2R = 1,
    RULE_REVERIE = 2,
    RULE_REVERIE_WITHOUT_OBJECTS = 3,
    RULE_VLNCE = 4,
    RULE_STREETS = 5,
    RULES
} route_rule;

static inline bool rule_walks_on_graph(route_rule rule)
{
    return rule != RULE_POINTS && rule != RULE_VLNCE;
}

/* For each rule, a sentence that says which variant of the metrics it computes. */
extern const char *const rule_descriptions[RULES];

extern const char duet_description[];

typedef enum metric {
    METRIC_LENGTH,
    METRIC_NAV_ERROR,
    METRIC_SUCCESS,
    METRIC_ORACLE_SUCCESS,
    METRIC_SPL,
    METRIC_NDTW,
    METRIC_SDTW,
    METRIC_CLS,
    METRIC_SED,
    METRIC_RGS,
    METRIC_RGSPL,
    /* Only VLN-DUET's rule has the rest. */
    METRIC_ORACLE_ERROR,
    METRIC_STEPS,
    METRIC_ACTION_STEPS,
    METRICS
} metric;

extern const char *const metric_names[METRICS];

/* A metric is NaN if the rule does not define it, or if the data it needs is missing. */
typedef struct scores {
    double of[METRICS];
} scores;

/* A sequence of either graph nodes or 3-D points. The other pointer is NULL. */
typedef struct walk {
    size_t count;
    const int64_t *nodes;
    const double (*points)[3];
} walk;

/* One prediction, and everything needed to score it. */
typedef struct attempt {
    route_rule rule;
    walk reference; /* for RULE_VLNCE, the dense path, which may be empty */
    /* Not empty. Unless `as_duet` is set, each node is linked to the next, and no node or point
     * comes twice in a row. */
    walk predicted;
    bool as_duet;   /* use VLN-DUET's variant of RULE_R2R or of REVERIE's rules */
    size_t actions; /* for VLN-DUET: the number of the prediction's steps after the first */
    double radius;  /* for RULE_POINTS: the largest distance from the goal that is a success */
    span goals;     /* for RULE_REVERIE: the int64 nodes from which the object is visible */
    /* For REVERIE: 1 if the predicted object is right, 0 if wrong, NaN if none. */
    double named_object;
} attempt;

/* Computes all the metrics of one attempt. `graph` and `search` are used only by the rules that
 * walk on a graph. `memory` is for scratch space. */
MUST_USE navpack_status metrics_score(const attempt *trial, const nav_graph *graph,
                                      graph_search *search, arena *memory, scores *out,
                                      navpack_error *error);

#endif
