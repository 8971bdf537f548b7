/* How well one walk follows its reference, by each corpus's own rule. docs/corpora.md has these. */
#ifndef ROUTE_METRICS_H
#define ROUTE_METRICS_H

#include "base/arena.h"
#include "route/search.h"

/* Packs keep these numbers. */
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

/* A sentence that tells the rule from other implementations of it. */
extern const char *const rule_descriptions[RULES];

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
    METRICS
} metric;

extern const char *const metric_names[METRICS];

/* NaN for what the rule, or the files, cannot give. */
typedef struct scores {
    double of[METRICS];
} scores;

/* Nodes, each linked to the next, or else points of three coordinates. */
typedef struct walk {
    size_t count;
    const int64_t *nodes;
    const double (*points)[3];
} walk;

typedef struct attempt {
    route_rule rule;
    walk reference;      /* under RULE_VLNCE the dense one, which may be empty */
    walk predicted;      /* not empty, and with no place twice in a row */
    double radius;       /* for RULE_POINTS */
    span goals;          /* for RULE_REVERIE: the int64 nodes from which the object can be seen, */
    double named_object; /* and 1 or 0 for whether it was named rightly, or NaN */
} attempt;

/* `net` and `search` are for the rules that walk on a graph. */
MUST_USE navpack_status metrics_score(const attempt *trial, const nav_graph *net,
                                      graph_search *search, arena *memory, scores *out,
                                      navpack_error *error);

#endif
