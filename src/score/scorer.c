#include "score/scorer.h"

#include <math.h>

#include "codec/json.h"
#include "dataset/degrees.h"
#include "dataset/pack_split.h"
#include "pack/graph_file.h"
#include "raster/affine.h"
#include "score/steps.h"

/* How far from the start a first point may be. Habitat settles an agent on its mesh, and a start
 * that was read from a batch is a whole pixel. */
#define START_METRES 0.5
#define START_PIXELS 1.5

static navpack_status read_cells(scorer *self, uint64_t sample, const bool *wanted, span *cells,
                                 scoring *how, navpack_error *error)
{
    arena_reset(&self->memory);
    TRY(dataset_read_sample(self->at, sample, wanted, &self->memory, cells, error));
    *how = cells[FIELD_SCORING].size ? *(const scoring *)cells[FIELD_SCORING].data
                                     : (scoring){RULE_POINTS, true};
    if (how->rule >= RULES)
        return FAIL_DATA(error,
                         "%s: navpack %s does not know how to score this pack; upgrade navpack",
                         self->pack->folder, navpack_version());
    return NAVPACK_OK;
}

static navpack_status check_radius(const scorer *self, navpack_error *error)
{
    if (self->rule != RULE_POINTS && !isnan(self->radius))
        return FAIL_USAGE(error, "%s: this corpus has its own rule of success, and takes no radius",
                          self->pack->folder);
    if (self->rule == RULE_POINTS && !(self->radius > 0 && isfinite(self->radius)))
        return FAIL_USAGE(error,
                          "%s: this pack has no rule of success, so it needs a radius (--radius) "
                          "above 0, in its own units",
                          self->pack->folder);
    return NAVPACK_OK;
}

static navpack_status fail_empty(const scorer *self, navpack_error *error)
{
    const manifest *pack = self->pack;
    error_format(error, NAVPACK_ERROR_USAGE,
                 "%s: the split \"%s\" has no paths to score against, since it is empty; name one "
                 "that has samples:",
                 pack->folder, self->samples->split);
    for (size_t i = 0; i < pack->split_count; i++) {
        if (pack->splits[i].samples > 0)
            error_append(error, " %s", pack->splits[i].name);
    }
    return NAVPACK_ERROR_USAGE;
}

navpack_status scorer_open(scorer *self, const manifest *pack, const char *split, double radius,
                           navpack_error *error)
{
    const bool wanted[MAX_FIELDS] = {[FIELD_SCORING] = true, [FIELD_TRANSFORM] = true};
    span cells[MAX_FIELDS];
    scoring how;
    *self = (scorer){.pack = pack, .radius = radius};
    TRY(pack_split_over(&self->samples, pack, split, error));
    if (self->samples->length == 0)
        return fail_empty(self, error);
    if (!schema_has(&pack->schema, FIELD_PATH) || !schema_has(&pack->schema, FIELD_TRANSFORM))
        return FAIL_USAGE(error, "%s: the split \"%s\" has no paths to score against", pack->folder,
                          self->samples->split);
    self->samples->cache_bytes = 16 * MIB;
    if (!(self->at = dataset_new_cursor(self->samples)))
        return FAIL_MEMORY(error);
    TRY(read_cells(self, 0, wanted, cells, &how, error));
    self->rule = how.rule;
    TRY(check_radius(self, error));
    if (self->rule == RULE_POINTS &&
        affine_is_from_degrees(cells[FIELD_TRANSFORM].data, pack->settings.mask.size))
        error_format(
            &self->warning, NAVPACK_OK,
            "%s: its units look like degrees of longitude and latitude, so the radius of %g "
            "and all distances are in degrees, which are shorter east to west; project the "
            "paths and bounds to metres, and build again",
            pack->folder, radius);
    if (!rule_walks_on_graph(self->rule))
        return NAVPACK_OK;
    TRY(graph_file_read(pack, &self->net, error));
    return (self->search = search_new(&self->net)) ? NAVPACK_OK : FAIL_MEMORY(error);
}

void scorer_close(scorer *self)
{
    search_free(self->search);
    graph_free(&self->net);
    dataset_free_cursor(self->at);
    dataset_close(self->samples);
    arena_free(&self->memory);
}

/* NULL if there is none. */
static const value *meta_of(scorer *self, span cell)
{
    const value *meta;
    return json_parse(cell, JSON_START, &self->memory, &meta, NULL) == NAVPACK_OK ? meta : NULL;
}

navpack_status scorer_identify(scorer *self, uint64_t sample, bool with_other_id,
                               scored_sample *out, navpack_error *error)
{
    const bool wanted[MAX_FIELDS] = {[FIELD_ID] = true,
                                     [FIELD_HAS_PATH] = true,
                                     [FIELD_SCORING] = true,
                                     [FIELD_META] = with_other_id};
    span cells[MAX_FIELDS];
    scoring how;
    TRY(read_cells(self, sample, wanted, cells, &how, error));
    const value *instruction =
        with_other_id ? value_peek(meta_of(self, cells[FIELD_META]), "instruction") : NULL;
    *out = (scored_sample){cells[FIELD_ID].data,
                           value_scalar_text(value_peek(instruction, "instruction_id")),
                           how.counts && field_applies(&standard_fields[FIELD_PATH], cells)};
    return NAVPACK_OK;
}

static navpack_status fail_pack(const scorer *self, navpack_error *error)
{
    return FAIL_DATA(error, "%s: the sample's reference is not valid", self->pack->folder);
}

static navpack_status follow_nodes(scorer *self, const span *cells, const value *steps,
                                   attempt *trial, navpack_error *error)
{
    trial->reference =
        (walk){cells[FIELD_NODES].size / sizeof(int64_t), cells[FIELD_NODES].data, NULL};
    trial->goals = cells[FIELD_GOAL_NODES];
    if (!self->search || trial->reference.count == 0)
        return fail_pack(self, error);
    return steps_read_nodes(steps, &self->net, trial->reference.nodes[0], &self->memory,
                            &trial->predicted, error);
}

static navpack_status follow_in_space(scorer *self, const span *cells, const value *steps,
                                      attempt *trial, navpack_error *error)
{
    const span dense = cells[FIELD_DENSE_PATH];
    trial->reference = (walk){dense.size / sizeof *trial->reference.points, NULL, dense.data};
    if (cells[FIELD_WORLD].size == 0)
        return fail_pack(self, error);
    return steps_read_points(steps, 3, cells[FIELD_WORLD].data, START_METRES, &self->memory,
                             &trial->predicted, error);
}

static navpack_status follow_on_floor(scorer *self, const span *cells, const value *steps,
                                      attempt *trial, navpack_error *error)
{
    const affine *to_pixels = cells[FIELD_TRANSFORM].data, back = affine_inverse(to_pixels);
    const size_t count = cells[FIELD_PATH].size / sizeof(point);
    double(*points)[3] = arena_zeroed(&self->memory, count + 1, sizeof *points);
    if (!points || count == 0)
        return points ? fail_pack(self, error) : FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        affine_invert(to_pixels, ((const point *)cells[FIELD_PATH].data)[i], points[i]);
    trial->reference = (walk){count, NULL, (const double(*)[3])points};
    const double pixel =
        MAX(hypot(back.row[0], back.column[0]), hypot(back.row[1], back.column[1]));
    return steps_read_points(steps, 2, points[0], MAX(START_PIXELS * pixel, self->radius),
                             &self->memory, &trial->predicted, error);
}

/* As the official scorer does, it compares the two as text. */
static double names_object(scorer *self, span meta, const value *object)
{
    const char *truth = value_scalar_text(value_peek(meta_of(self, meta), "objId"));
    const char *named = value_scalar_text(object);
    return truth && named && strcmp(truth, named) == 0;
}

navpack_status scorer_score(scorer *self, uint64_t sample, const value *steps, const value *object,
                            scores *out, navpack_error *error)
{
    const bool on_graph = self->search != NULL, in_space = self->rule == RULE_VLNCE;
    const bool wanted[MAX_FIELDS] = {[FIELD_SCORING] = true,
                                     [FIELD_NODES] = on_graph,
                                     [FIELD_GOAL_NODES] = on_graph,
                                     [FIELD_META] = object != NULL,
                                     [FIELD_WORLD] = in_space,
                                     [FIELD_DENSE_PATH] = in_space,
                                     [FIELD_PATH] = self->rule == RULE_POINTS,
                                     [FIELD_TRANSFORM] = self->rule == RULE_POINTS};
    span cells[MAX_FIELDS];
    scoring how;
    TRY(read_cells(self, sample, wanted, cells, &how, error));
    attempt trial = {.rule = how.rule,
                     .radius = self->radius,
                     .named_object = object ? names_object(self, cells[FIELD_META], object) : NAN};
    if (on_graph ? !rule_walks_on_graph(trial.rule) : trial.rule != self->rule)
        return fail_pack(self, error);
    TRY((on_graph   ? follow_nodes
         : in_space ? follow_in_space
                    : follow_on_floor)(self, cells, steps, &trial, error));
    return metrics_score(&trial, &self->net, self->search, &self->memory, out, error);
}
