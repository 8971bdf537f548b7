#include "score/scorer.h"

#include <math.h>

#include "codec/json.h"
#include "dataset/degrees.h"
#include "dataset/pack_split.h"
#include "pack/graph_file.h"
#include "raster/affine.h"
#include "score/steps.h"

/* How far a prediction's first point may be from the true start. Some tolerance is needed, because
 * Habitat snaps an agent to its mesh, and a start read from a batch is truncated to whole
 * pixels. */
#define START_METRES 0.5
#define START_PIXELS 1.5

/* Reads the wanted cells of a sample, and its scoring rule. This frees the previous sample's
 * cells. */
static navpack_status read_cells(scorer *state, uint64_t sample, const bool *wanted, span *cells,
                                 scoring *sample_scoring, navpack_error *error)
{
    arena_reset(&state->memory);
    TRY(dataset_read_sample(state->cursor, sample, wanted, &state->memory, cells, error));
    *sample_scoring = cells[FIELD_SCORING].size ? *(const scoring *)cells[FIELD_SCORING].data
                                                : (scoring){RULE_POINTS, true};
    if (sample_scoring->rule >= RULES)
        return FAIL_DATA(error,
                         "%s: navpack %s does not know how to score this pack; upgrade navpack",
                         state->pack->folder, navpack_version());
    return NAVPACK_OK;
}

static navpack_status check_radius(const scorer *state, navpack_error *error)
{
    if (state->rule != RULE_POINTS && !isnan(state->radius))
        return FAIL_USAGE(error, "%s: this corpus has its own rule of success, and takes no radius",
                          state->pack->folder);
    if (state->rule == RULE_POINTS && !(state->radius > 0 && isfinite(state->radius)))
        return FAIL_USAGE(error,
                          "%s: this pack has no rule of success, so it needs a radius (--radius) "
                          "above 0, in its own units",
                          state->pack->folder);
    return NAVPACK_OK;
}

static navpack_status choose_variant(scorer *state, const char *variant, navpack_error *error)
{
    if (!variant || strcmp(variant, "official") == 0)
        return NAVPACK_OK;
    if (strcmp(variant, "duet") != 0)
        return FAIL_USAGE(error, "the scorer must be \"official\" or \"duet\", found \"%.80s\"",
                          variant);
    if (!state->pack->settings.has_panoramas)
        return FAIL_USAGE(error, "%s: VLN-DUET's rule is for R2R, REVERIE, R4R and RxR",
                          state->pack->folder);
    state->as_duet = state->accepts_jumps = true;
    return NAVPACK_OK;
}

static navpack_status fail_empty(const scorer *state, navpack_error *error)
{
    const manifest *pack = state->pack;
    error_format(error, NAVPACK_ERROR_USAGE,
                 "%s: the split \"%s\" has no paths to score against, since it is empty; name one "
                 "that has samples:",
                 pack->folder, state->samples->split);
    for (size_t i = 0; i < pack->split_count; i++) {
        if (pack->splits[i].samples > 0)
            error_append(error, " %s", pack->splits[i].name);
    }
    return NAVPACK_ERROR_USAGE;
}

navpack_status scorer_open(scorer *state, const manifest *pack, const char *split,
                           scoring_options options, navpack_error *error)
{
    const bool wanted[MAX_FIELDS] = {[FIELD_SCORING] = true, [FIELD_TRANSFORM] = true};
    span cells[MAX_FIELDS];
    scoring sample_scoring;
    *state =
        (scorer){.pack = pack, .radius = options.radius, .accepts_jumps = options.accepts_jumps};
    TRY(pack_split_over(&state->samples, pack, split, error));
    if (state->samples->length == 0)
        return fail_empty(state, error);
    if (!schema_has(&pack->schema, FIELD_PATH) || !schema_has(&pack->schema, FIELD_TRANSFORM))
        return FAIL_USAGE(error, "%s: the split \"%s\" has no paths to score against", pack->folder,
                          state->samples->split);
    state->samples->cache_bytes = 16 * MIB;
    if (!(state->cursor = dataset_new_cursor(state->samples)))
        return FAIL_MEMORY(error);
    TRY(read_cells(state, 0, wanted, cells, &sample_scoring, error));
    state->rule = sample_scoring.rule;
    if (options.is_radius_optional && state->rule == RULE_POINTS && isnan(options.radius))
        state->radius = INFINITY;
    else
        TRY(check_radius(state, error));
    TRY(choose_variant(state, options.variant, error));
    if (isfinite(state->radius) &&
        affine_is_from_degrees(cells[FIELD_TRANSFORM].data, pack->settings.mask.size))
        error_format(
            &state->warning, NAVPACK_OK,
            "%s: its units look like degrees of longitude and latitude, so the radius of %g "
            "and all distances are in degrees, which are shorter east to west; project the "
            "paths and bounds to metres, and build again",
            pack->folder, options.radius);
    if (!rule_walks_on_graph(state->rule))
        return NAVPACK_OK;
    TRY(graph_file_read(pack, &state->graph, error));
    return (state->search = search_new(&state->graph)) ? NAVPACK_OK : FAIL_MEMORY(error);
}

void scorer_close(scorer *state)
{
    search_free(state->search);
    graph_free(&state->graph);
    dataset_free_cursor(state->cursor);
    dataset_close(state->samples);
    arena_free(&state->memory);
}

/* Parses a sample's meta. Returns NULL if it has none, or if it cannot be parsed. */
static const value *meta_of(scorer *state, span cell)
{
    const value *meta;
    return json_parse(cell, JSON_START, &state->memory, &meta, NULL) == NAVPACK_OK ? meta : NULL;
}

navpack_status scorer_identify(scorer *state, uint64_t sample, bool with_other_id,
                               scored_sample *out, navpack_error *error)
{
    const bool wanted[MAX_FIELDS] = {[FIELD_ID] = true,
                                     [FIELD_HAS_PATH] = true,
                                     [FIELD_SCORING] = true,
                                     [FIELD_NODES] = state->as_duet,
                                     [FIELD_META] = with_other_id};
    span cells[MAX_FIELDS];
    scoring sample_scoring;
    TRY(read_cells(state, sample, wanted, cells, &sample_scoring, error));
    const value *instruction =
        with_other_id ? value_peek(meta_of(state, cells[FIELD_META]), "instruction") : NULL;
    /* VLN-DUET counts every instruction, but in R2R no route of one node. */
    const bool is_counted = state->as_duet ? sample_scoring.rule != RULE_R2R ||
                                                 cells[FIELD_NODES].size > sizeof(int64_t)
                                           : sample_scoring.counts;
    *out = (scored_sample){cells[FIELD_ID].data,
                           value_scalar_text(value_peek(instruction, "instruction_id")),
                           is_counted && field_applies(&standard_fields[FIELD_PATH], cells)};
    return NAVPACK_OK;
}

static navpack_status fail_pack(const scorer *state, navpack_error *error)
{
    return FAIL_DATA(error, "%s: the sample's reference is not valid", state->pack->folder);
}

/* This and the next two functions fill in the reference and predicted walks of `trial`. This one is
 * for the rules that walk on a graph. */
static navpack_status read_node_walks(scorer *state, const span *cells, const value *steps,
                                      attempt *trial, navpack_error *error)
{
    trial->reference =
        (walk){cells[FIELD_NODES].size / sizeof(int64_t), cells[FIELD_NODES].data, NULL};
    trial->goals = cells[FIELD_GOAL_NODES];
    if (!state->search || trial->reference.count == 0)
        return fail_pack(state, error);
    trial->predicted = (walk){1, trial->reference.nodes, NULL};
    if (!steps)
        return NAVPACK_OK;
    TRY(steps_read_nodes(steps, &state->graph, trial->reference.nodes[0], state->accepts_jumps,
                         &state->memory, &trial->predicted, error));
    trial->actions = steps->count - 1;
    return NAVPACK_OK;
}

/* For VLN-CE, whose points are 3-D positions in metres. */
static navpack_status read_3d_walks(scorer *state, const span *cells, const value *steps,
                                    attempt *trial, navpack_error *error)
{
    const span dense = cells[FIELD_DENSE_PATH];
    trial->reference = (walk){dense.size / sizeof *trial->reference.points, NULL, dense.data};
    if (cells[FIELD_WORLD].size == 0)
        return fail_pack(state, error);
    trial->predicted = (walk){1, NULL, cells[FIELD_WORLD].data};
    if (!steps)
        return NAVPACK_OK;
    return steps_read_points(steps, 3, cells[FIELD_WORLD].data, START_METRES, &state->memory,
                             &trial->predicted, error);
}

/* For RULE_POINTS. The reference path is converted from pixels back to the corpus's 2-D units. */
static navpack_status read_2d_walks(scorer *state, const span *cells, const value *steps,
                                    attempt *trial, navpack_error *error)
{
    const affine *to_pixels = cells[FIELD_TRANSFORM].data, to_units = affine_inverse(to_pixels);
    const size_t count = cells[FIELD_PATH].size / sizeof(point);
    double(*points)[3] = arena_zeroed(&state->memory, count + 1, sizeof *points);
    if (!points)
        return FAIL_MEMORY(error);

    for (size_t i = 0; i < count; i++)
        affine_apply_inverse(to_pixels, ((const point *)cells[FIELD_PATH].data)[i], points[i]);
    trial->reference = (walk){count, NULL, (const double(*)[3])points};
    trial->predicted = (walk){1, NULL, trial->reference.points};
    if (!steps)
        return NAVPACK_OK;
    const double pixel_size =
        MAX(hypot(to_units.row[0], to_units.column[0]), hypot(to_units.row[1], to_units.column[1]));
    return steps_read_points(steps, 2, points[0], MAX(START_PIXELS * pixel_size, state->radius),
                             &state->memory, &trial->predicted, error);
}

/* Returns 1 if the predicted object is the sample's target, and otherwise 0. The ids are compared
 * as text, as in REVERIE's official scorer. */
static double is_right_object(scorer *state, span meta, const value *object)
{
    const char *truth = value_scalar_text(value_peek(meta_of(state, meta), "objId"));
    const char *predicted = value_scalar_text(object);
    return truth && predicted && strcmp(truth, predicted) == 0;
}

/* Reads a sample's cells, and makes an attempt of its reference and of `steps`. */
static navpack_status read_attempt(scorer *state, uint64_t sample, const value *steps, bool *wanted,
                                   span *cells, attempt *trial, navpack_error *error)
{
    const bool on_graph = state->search != NULL, in_space = state->rule == RULE_VLNCE;
    wanted[FIELD_SCORING] = true;
    wanted[FIELD_NODES] = wanted[FIELD_GOAL_NODES] = on_graph;
    wanted[FIELD_WORLD] = wanted[FIELD_DENSE_PATH] = in_space;
    wanted[FIELD_PATH] |= state->rule == RULE_POINTS;
    wanted[FIELD_TRANSFORM] |= state->rule == RULE_POINTS;
    scoring sample_scoring;
    TRY(read_cells(state, sample, wanted, cells, &sample_scoring, error));
    *trial = (attempt){.rule = sample_scoring.rule,
                       .radius = state->radius,
                       .as_duet = state->as_duet,
                       .named_object = NAN};
    if (on_graph ? !rule_walks_on_graph(trial->rule) : trial->rule != state->rule)
        return fail_pack(state, error);
    return (on_graph   ? read_node_walks
            : in_space ? read_3d_walks
                       : read_2d_walks)(state, cells, steps, trial, error);
}

navpack_status scorer_score(scorer *state, uint64_t sample, const value *steps, const value *object,
                            scores *out, navpack_error *error)
{
    bool wanted[MAX_FIELDS] = {[FIELD_META] = object != NULL};
    span cells[MAX_FIELDS];
    attempt trial;
    TRY(read_attempt(state, sample, steps, wanted, cells, &trial, error));
    if (trial.rule == RULE_POINTS && trial.reference.count == 0)
        return fail_pack(state, error);
    if (object)
        trial.named_object = is_right_object(state, cells[FIELD_META], object);
    TRY(metrics_score(&trial, &state->graph, state->search, &state->memory, out, error));
    for (metric which = 0; isinf(state->radius) && which < METRICS; which++) {
        if (which != METRIC_LENGTH && which != METRIC_NAV_ERROR)
            out->of[which] = NAN;
    }
    return NAVPACK_OK;
}

/* VLN-CE's y is the height, so its map shows x and z. */
static point on_floor(const scorer *state, walk path, size_t i)
{
    if (path.nodes)
        return (point){state->graph.points[path.nodes[i]][0],
                       state->graph.points[path.nodes[i]][1]};
    return (point){path.points[i][0], path.points[i][state->rule == RULE_VLNCE ? 2 : 1]};
}

navpack_status scorer_trace(scorer *state, uint64_t sample, const value *steps, arena *memory,
                            walk_trace *out, navpack_error *error)
{
    bool wanted[MAX_FIELDS] = {[FIELD_PATH] = true, [FIELD_TRANSFORM] = true};
    span cells[MAX_FIELDS];
    attempt trial;
    TRY(read_attempt(state, sample, steps, wanted, cells, &trial, error));
    const size_t count = trial.predicted.count, true_count = cells[FIELD_PATH].size / sizeof(point);
    point *points = ARENA_NEW(memory, point, count);
    if (!points)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        points[i] = on_floor(state, trial.predicted, i);
    double goal[2] = {NAN, NAN};
    if (true_count > 0)
        affine_apply_inverse(cells[FIELD_TRANSFORM].data,
                             ((const point *)cells[FIELD_PATH].data)[true_count - 1], goal);
    *out = (walk_trace){{points, count * sizeof *points},
                        hypot(points[count - 1].row - goal[0], points[count - 1].column - goal[1])};
    return NAVPACK_OK;
}
