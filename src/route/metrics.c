#include "route/metrics.h"

#include <math.h>

#include "base/limits.h"

/* The success radius of R2R and VLN-CE, in metres. */
#define INDOOR_RADIUS 3.0

const char *const rule_descriptions[RULES] = {
    [RULE_POINTS] =
        "straight distances in the pack's units; success is within the radius, which is "
        "also the threshold t in the papers' nDTW and CLS",
    [RULE_R2R] =
        "R2R's own scorer: metres on the graph, success under 3 m, and SPL by the shortest "
        "path; the papers' nDTW, SDTW and CLS with t = 3, with turns left out",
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

const char duet_description[] =
    "VLN-DUET's: as the corpus's own, but every instruction counts, a jump counts as the shortest "
    "path, repeated nodes are kept, and SPL is by the reference's length";

const char *const metric_names[METRICS] = {
    "length", "nav_error",   "success_rate", "oracle_success_rate",
    "spl",    "ndtw",        "sdtw",         "cls",
    "sed",    "rgs",         "rgspl",        "oracle_error",
    "steps",  "action_steps"};

typedef struct comparison {
    const attempt *trial;
    const nav_graph *graph;
    graph_search *search;
    double *rows[3]; /* scratch rows, each of predicted.count + 1 items */
} comparison;

static double straight_distance(const double a[3], const double b[3])
{
    return sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
                (a[2] - b[2]) * (a[2] - b[2]));
}

/* The length of the link between two nodes, or else of the shortest path between them. */
static double move_length(const comparison *walks, int64_t from, int64_t to)
{
    double length = from == to ? 0 : graph_link_length(walks->graph, from, to);
    if (length < 0)
        search_distances(walks->search, from, &to, 1, &length);
    return length;
}

static double length_of(const comparison *walks, walk path)
{
    double length = 0;
    for (size_t i = 1; i < path.count; i++)
        length += path.nodes ? move_length(walks, path.nodes[i - 1], path.nodes[i])
                             : straight_distance(path.points[i - 1], path.points[i]);
    return length;
}

/* Computes the distance from one step of the reference to each step of the prediction. */
static void measure_from(const comparison *walks, size_t step, double *out)
{
    const walk reference = walks->trial->reference, predicted = walks->trial->predicted;
    if (predicted.nodes)
        search_distances(walks->search, reference.nodes[step], predicted.nodes, predicted.count,
                         out);
    for (size_t i = 0; !predicted.nodes && i < predicted.count; i++)
        out[i] = straight_distance(reference.points[step], predicted.points[i]);
}

typedef struct alignment {
    double dtw;       /* the cost of the best dynamic time warping of one walk onto the other */
    double coverage;  /* the path coverage (PC) that CLS uses */
    double shortest;  /* the distance from the start to the goal */
    double error;     /* the distance from the prediction's end to the goal */
    double min_error; /* the distance from the prediction's closest step to the goal */
} alignment;

/* Aligns the two walks. Only one row of the cost matrix is kept, so memory grows with the
 * prediction's length, and not with the product of both lengths. */
static alignment align(const comparison *walks, double coverage_radius)
{
    const walk reference = walks->trial->reference;
    const size_t count = walks->trial->predicted.count;
    double *distances = walks->rows[0], *costs = walks->rows[1];
    alignment aligned = {0};
    for (size_t i = 0; i < count; i++)
        costs[i] = INFINITY;
    for (size_t step = 0; step < reference.count; step++) {
        double diagonal = step == 0 ? 0 : INFINITY, before = INFINITY, nearest = INFINITY;
        measure_from(walks, step, distances);
        for (size_t i = 0; i < count; i++) {
            const double above = costs[i];
            before = costs[i] = distances[i] + MIN(MIN(above, before), diagonal);
            diagonal = above;
            nearest = MIN(nearest, distances[i]);
        }
        /* The last step of the reference is the goal, so its distances are the ones that remain. */
        aligned = (alignment){before, aligned.coverage + exp(-nearest / coverage_radius),
                              distances[0], distances[count - 1], nearest};
    }
    aligned.coverage /= (double)reference.count;
    if (!reference.nodes)
        aligned.shortest =
            straight_distance(reference.points[0], reference.points[reference.count - 1]);
    return aligned;
}

/* Returns the edit distance between the two lists of nodes. Swapping two adjacent nodes counts as
 * one edit, after which neither is edited again (the "optimal string alignment" distance). */
static double count_edits(const comparison *walks)
{
    const walk a = walks->trial->reference, b = walks->trial->predicted;
    for (size_t i = 0; i <= a.count; i++) {
        double *row = walks->rows[i % 3];
        const double *above = walks->rows[(i + 2) % 3], *two_above = walks->rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.count; j++) {
            if (i == 0 || j == 0) {
                row[j] = (double)(i + j);
                continue;
            }
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
                         above[j - 1] + (a.nodes[i - 1] != b.nodes[j - 1]));
            if (i > 1 && j > 1 && a.nodes[i - 1] == b.nodes[j - 2] &&
                a.nodes[i - 2] == b.nodes[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return walks->rows[a.count % 3][b.count];
}

/* Returns 1 for 0 / 0, so that an agent that starts at its goal and stays there is fully
 * efficient. */
static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 1;
}

/* The weight that SPL gives to a success. VLN-DUET takes the reference's length for the shortest.
 */
static double efficiency(const comparison *walks, double shortest, double length)
{
    if (!walks->trial->as_duet)
        return ratio(shortest, MAX(shortest, length));
    const double reference = length_of(walks, walks->trial->reference);
    return reference / MAX(MAX(reference, length), 0.01);
}

static double cls(double coverage, double reference_length, double length)
{
    const double expected = coverage * reference_length;
    return coverage * ratio(expected, expected + fabs(expected - length));
}

/* Computes the metrics as the SPL, nDTW and CLS papers define them. With `inclusive`, a distance of
 * exactly `radius` is a success. */
static void score_as_papers(const comparison *walks, double radius, bool inclusive, double *of)
{
    const walk reference = walks->trial->reference;
    const alignment aligned = align(walks, radius);
    of[METRIC_NAV_ERROR] = aligned.error;
    of[METRIC_SUCCESS] = inclusive ? aligned.error <= radius : aligned.error < radius;
    of[METRIC_ORACLE_SUCCESS] =
        inclusive ? aligned.min_error <= radius : aligned.min_error < radius;
    of[METRIC_SPL] = of[METRIC_SUCCESS] * efficiency(walks, aligned.shortest, of[METRIC_LENGTH]);
    of[METRIC_NDTW] = exp(-aligned.dtw / (radius * (double)reference.count));
    of[METRIC_SDTW] = of[METRIC_SUCCESS] * of[METRIC_NDTW];
    of[METRIC_CLS] = cls(aligned.coverage, length_of(walks, reference), of[METRIC_LENGTH]);
    of[METRIC_ORACLE_ERROR] = walks->trial->as_duet ? aligned.min_error : NAN;
}

/* Computes VLN-Transformer's variants, which measure distances in hops and a path's length in
 * nodes. */
static void score_streets(const comparison *walks, double *of)
{
    const double nodes = (double)walks->trial->reference.count,
                 predicted_nodes = (double)walks->trial->predicted.count;
    const alignment aligned = align(walks, 1);
    of[METRIC_NAV_ERROR] = aligned.error;
    of[METRIC_SUCCESS] = aligned.error <= 1;
    of[METRIC_NDTW] = exp(-aligned.dtw / (2 * sqrt(nodes)));
    of[METRIC_SDTW] = of[METRIC_SUCCESS] * of[METRIC_NDTW];
    of[METRIC_CLS] = cls(aligned.coverage, nodes, predicted_nodes);
    of[METRIC_SED] = aligned.error <= 1 ? 1 - count_edits(walks) / MAX(nodes, predicted_nodes) : 0;
}

static bool is_among(span nodes, int64_t node)
{
    bool found = false;
    for (size_t i = 0; i < nodes.size / sizeof node; i++)
        found |= ((const int64_t *)nodes.data)[i] == node;
    return found;
}

static void score_reverie(const comparison *walks, double *of)
{
    const attempt *trial = walks->trial;
    const walk predicted = trial->predicted;
    double *to_goal = walks->rows[0];
    measure_from(walks, trial->reference.count - 1, to_goal);
    of[METRIC_NAV_ERROR] = to_goal[predicted.count - 1];
    of[METRIC_RGS] = trial->named_object;
    of[METRIC_RGSPL] = trial->named_object * efficiency(walks, to_goal[0], of[METRIC_LENGTH]);
    if (trial->rule == RULE_REVERIE_WITHOUT_OBJECTS)
        return;
    of[METRIC_ORACLE_SUCCESS] = 0;
    for (size_t i = 0; i < predicted.count; i++) {
        /* Success is overwritten at each step, so it ends as that of the last node. */
        of[METRIC_SUCCESS] = is_among(trial->goals, predicted.nodes[i]);
        of[METRIC_ORACLE_SUCCESS] = MAX(of[METRIC_ORACLE_SUCCESS], of[METRIC_SUCCESS]);
    }
    of[METRIC_SPL] = of[METRIC_SUCCESS] * efficiency(walks, to_goal[0], of[METRIC_LENGTH]);
}

navpack_status metrics_score(const attempt *trial, const nav_graph *graph, graph_search *search,
                             arena *memory, scores *out, navpack_error *error)
{
    const size_t count = trial->predicted.count, references = trial->reference.count;
    if (count * references > LIMIT_ALIGNED_PAIRS)
        return FAIL_DATA(error, "aligning %zu steps with %zu is over the limit of %zu pairs", count,
                         references, LIMIT_ALIGNED_PAIRS);
    double *rows = arena_alloc(memory, 3 * (count + 1), sizeof *rows), *of = out->of;
    if (!rows)
        return FAIL_MEMORY(error);
    const comparison walks = {
        trial, graph, search, {rows, rows + count + 1, rows + 2 * (count + 1)}};
    for (metric which = 0; which < METRICS; which++)
        of[which] = NAN;
    of[METRIC_LENGTH] = length_of(&walks, trial->predicted);
    if (trial->as_duet && isinf(of[METRIC_LENGTH]))
        return FAIL_DATA(error, "it jumps to a node that no path leads to");
    of[METRIC_STEPS] = trial->as_duet ? (double)count - 1 : NAN;
    of[METRIC_ACTION_STEPS] = trial->as_duet ? (double)trial->actions : NAN;
    switch (trial->rule) {
    case RULE_POINTS: score_as_papers(&walks, trial->radius, true, of); break;
    case RULE_R2R: score_as_papers(&walks, INDOOR_RADIUS, false, of); break;
    case RULE_STREETS: score_streets(&walks, of); break;
    case RULE_VLNCE:
        if (references > 0)
            of[METRIC_NDTW] = exp(-align(&walks, 1).dtw / (INDOOR_RADIUS * (double)references));
        break;
    default: score_reverie(&walks, of); break;
    }
    return NAVPACK_OK;
}
