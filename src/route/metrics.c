#include "route/metrics.h"

#include <math.h>

#include "base/limits.h"

#define INDOOR_RADIUS 3.0

const char *const rule_descriptions[RULES] = {
    [RULE_POINTS] =
        "straight distances in the pack's units; success is within the radius, which is "
        "also t in the papers' nDTW and CLS",
    [RULE_R2R] =
        "R2R's own scorer: metres on the graph, success under 3 m, and SPL by the shortest "
        "way; the papers' nDTW, SDTW and CLS with t = 3, with turns left out",
    [RULE_REVERIE] =
        "REVERIE's own scorer: metres on the graph, and success where the object can be "
        "seen from the last viewpoint",
    [RULE_REVERIE_WITHOUT_OBJECTS] =
        "REVERIE: metres on the graph; success needs a build that finds "
        "BBox/ or BBoxes.json beside the annotations",
    [RULE_VLNCE] = "VLN-CE's: straight metres, and exact nDTW with t = 3 against the _gt files' "
                   "locations, if the build found those; success and SPL need the scenes' meshes",
    [RULE_STREETS] = "VLN-Transformer's, as in published tables: hops on the undirected graph; "
                     "nav_error is SPD, success_rate is TC, and nDTW, CLS and SED are its own",
};

const char *const metric_names[METRICS] = {
    "length", "nav_error", "success_rate", "oracle_success_rate", "spl", "ndtw", "sdtw", "cls",
    "sed",    "rgs",       "rgspl"};

typedef struct judge {
    const attempt *trial;
    const nav_graph *net;
    graph_search *search;
    double *rows[3]; /* each with a place for every step of the prediction, and one more */
} judge;

static double straight(const double a[3], const double b[3])
{
    return sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
                (a[2] - b[2]) * (a[2] - b[2]));
}

static double length_of(const judge *by, walk way)
{
    double length = 0;
    for (size_t i = 1; i < way.count; i++)
        length += way.nodes ? fmax(graph_link_length(by->net, way.nodes[i - 1], way.nodes[i]), 0)
                            : straight(way.points[i - 1], way.points[i]);
    return length;
}

/* From a step of the reference to each of the prediction. */
static void measure_from(const judge *by, size_t step, double *out)
{
    const walk reference = by->trial->reference, predicted = by->trial->predicted;
    if (predicted.nodes)
        search_distances(by->search, reference.nodes[step], predicted.nodes, predicted.count, out);
    for (size_t i = 0; !predicted.nodes && i < predicted.count; i++)
        out[i] = straight(reference.points[step], predicted.points[i]);
}

typedef struct alignment {
    double dtw;
    double coverage;
    double shortest, error, least_error; /* to the goal: from the start, the end, and the nearest */
} alignment;

/* A row at a time, so that memory follows the walks' lengths, and not their product. */
static alignment align(const judge *by, double coverage_radius)
{
    const walk reference = by->trial->reference;
    const size_t count = by->trial->predicted.count;
    double *distances = by->rows[0], *costs = by->rows[1];
    alignment found = {0};
    for (size_t i = 0; i < count; i++)
        costs[i] = INFINITY;
    for (size_t step = 0; step < reference.count; step++) {
        double diagonal = step == 0 ? 0 : INFINITY, before = INFINITY, nearest = INFINITY;
        measure_from(by, step, distances);
        for (size_t i = 0; i < count; i++) {
            const double above = costs[i];
            before = costs[i] = distances[i] + MIN(MIN(above, before), diagonal);
            diagonal = above;
            nearest = MIN(nearest, distances[i]);
        }
        found = (alignment){before, found.coverage + exp(-nearest / coverage_radius), distances[0],
                            distances[count - 1], nearest};
    }
    found.coverage /= (double)reference.count;
    if (!reference.nodes)
        found.shortest = straight(reference.points[0], reference.points[reference.count - 1]);
    return found;
}

/* Swapping two neighbours is one edit, and neither is edited again. */
static double count_edits(const judge *by)
{
    const walk a = by->trial->reference, b = by->trial->predicted;
    for (size_t i = 0; i <= a.count; i++) {
        double *row = by->rows[i % 3];
        const double *above = by->rows[(i + 2) % 3], *higher = by->rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.count; j++) {
            if (i == 0 || j == 0) {
                row[j] = (double)(i + j);
                continue;
            }
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
                         above[j - 1] + (a.nodes[i - 1] != b.nodes[j - 1]));
            if (i > 1 && j > 1 && a.nodes[i - 1] == b.nodes[j - 2] &&
                a.nodes[i - 2] == b.nodes[j - 1])
                row[j] = MIN(row[j], higher[j - 2] + 1);
        }
    }
    return by->rows[a.count % 3][b.count];
}

/* Not moving, where no move is needed, wastes nothing. */
static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 1;
}

static double efficiency(double shortest, double length)
{
    return share(shortest, MAX(shortest, length));
}

static double cls(double coverage, double reference_length, double length)
{
    const double expected = coverage * reference_length;
    return coverage * share(expected, expected + fabs(expected - length));
}

static void score_as_papers(const judge *by, double radius, bool at_radius, double *of)
{
    const walk reference = by->trial->reference;
    const alignment found = align(by, radius);
    of[METRIC_NAV_ERROR] = found.error;
    of[METRIC_SUCCESS] = at_radius ? found.error <= radius : found.error < radius;
    of[METRIC_ORACLE_SUCCESS] =
        at_radius ? found.least_error <= radius : found.least_error < radius;
    of[METRIC_SPL] = of[METRIC_SUCCESS] * efficiency(found.shortest, of[METRIC_LENGTH]);
    of[METRIC_NDTW] = exp(-found.dtw / (radius * (double)reference.count));
    of[METRIC_SDTW] = of[METRIC_SUCCESS] * of[METRIC_NDTW];
    of[METRIC_CLS] = cls(found.coverage, length_of(by, reference), of[METRIC_LENGTH]);
}

static void score_streets(const judge *by, double *of)
{
    const double nodes = (double)by->trial->reference.count,
                 taken = (double)by->trial->predicted.count;
    const alignment found = align(by, 1);
    of[METRIC_NAV_ERROR] = found.error;
    of[METRIC_SUCCESS] = found.error <= 1;
    of[METRIC_NDTW] = exp(-found.dtw / (2 * sqrt(nodes)));
    of[METRIC_SDTW] = of[METRIC_SUCCESS] * of[METRIC_NDTW];
    of[METRIC_CLS] = cls(found.coverage, nodes, taken);
    of[METRIC_SED] = found.error <= 1 ? 1 - count_edits(by) / MAX(nodes, taken) : 0;
}

static bool is_among(span nodes, int64_t node)
{
    bool found = false;
    for (size_t i = 0; i < nodes.size / sizeof node; i++)
        found |= ((const int64_t *)nodes.data)[i] == node;
    return found;
}

static void score_reverie(const judge *by, double *of)
{
    const attempt *trial = by->trial;
    const walk predicted = trial->predicted;
    double *to_goal = by->rows[0];
    measure_from(by, trial->reference.count - 1, to_goal);
    of[METRIC_NAV_ERROR] = to_goal[predicted.count - 1];
    of[METRIC_RGS] = trial->named_object;
    of[METRIC_RGSPL] = trial->named_object * efficiency(to_goal[0], of[METRIC_LENGTH]);
    if (trial->rule == RULE_REVERIE_WITHOUT_OBJECTS)
        return;
    of[METRIC_ORACLE_SUCCESS] = 0;
    for (size_t i = 0; i < predicted.count; i++) {
        of[METRIC_SUCCESS] = is_among(trial->goals, predicted.nodes[i]);
        of[METRIC_ORACLE_SUCCESS] = MAX(of[METRIC_ORACLE_SUCCESS], of[METRIC_SUCCESS]);
    }
    of[METRIC_SPL] = of[METRIC_SUCCESS] * efficiency(to_goal[0], of[METRIC_LENGTH]);
}

navpack_status metrics_score(const attempt *trial, const nav_graph *net, graph_search *search,
                             arena *memory, scores *out, navpack_error *error)
{
    const size_t count = trial->predicted.count, references = trial->reference.count;
    if (count * references > LIMIT_ALIGNED_PAIRS)
        return FAIL_DATA(error, "aligning %zu steps with %zu is over the limit of %zu pairs", count,
                         references, LIMIT_ALIGNED_PAIRS);
    double *rows = arena_alloc(memory, 3 * (count + 1), sizeof *rows), *of = out->of;
    if (!rows)
        return FAIL_MEMORY(error);
    const judge by = {trial, net, search, {rows, rows + count + 1, rows + 2 * (count + 1)}};
    for (metric which = 0; which < METRICS; which++)
        of[which] = NAN;
    of[METRIC_LENGTH] = length_of(&by, trial->predicted);
    switch (trial->rule) {
    case RULE_POINTS: score_as_papers(&by, trial->radius, true, of); break;
    case RULE_R2R: score_as_papers(&by, INDOOR_RADIUS, false, of); break;
    case RULE_STREETS: score_streets(&by, of); break;
    case RULE_VLNCE:
        if (references > 0)
            of[METRIC_NDTW] = exp(-align(&by, 1).dtw / (INDOOR_RADIUS * (double)references));
        break;
    default: score_reverie(&by, of); break;
    }
    return NAVPACK_OK;
}
