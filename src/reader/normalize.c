#include "reader/normalize.h"

#include <inttypes.h>

#include "dataset/selection.h"

#define STATS_SPLIT "train"

static const char *const rule_names[] = {[SCALING_NONE] = "none",
                                         [SCALING_STANDARD] = "standard",
                                         [SCALING_MIN_MAX] = "min_max",
                                         [SCALING_GAUSSIAN] = "gaussian"};

/* A rule for a whole group, such as "obs", leaves camera frames as bytes. They are scaled only if a
 * rule names them. */
static bool is_frame(const field *column)
{
    return column->dtype == NAVPACK_UINT8 && column->ndim >= 2;
}

static navpack_status choose_rule(const schema *columns, const char *name, const char *rule_name,
                                  scaling_rule *rules, navpack_error *error)
{
    size_t rule = 0;
    while (rule_name && rule < COUNT_OF(rule_names) && strcmp(rule_name, rule_names[rule]) != 0)
        rule++;
    if (!rule_name || rule == COUNT_OF(rule_names))
        return FAIL_USAGE(
            error, "normalize: the rule for \"%.80s\" must be standard, min_max, gaussian or none",
            name);
    bool known = false;
    for (size_t id = 0; id < columns->count; id++) {
        const field *column = &columns->fields[id];
        if (!column->per_step)
            continue;
        known |= field_in_group(column->name, name);
        if (strcmp(column->name, name) == 0 ||
            (field_in_group(column->name, name) && !is_frame(column)))
            rules[id] = (scaling_rule)rule;
    }
    return known ? NAVPACK_OK
                 : FAIL_USAGE(error, "normalize: the pack has no step field \"%.80s\"", name);
}

static navpack_status measure(reader_config *config, size_t id, scaling_rule rule, scaling *out,
                              navpack_error *error)
{
    dataset *train;
    step_stats stats;
    TRY(dataset_open_split(config->samples, STATS_SPLIT, &train, error));
    const navpack_status status =
        stats_gather(train, config->options.normalize_tags, id, &config->memory, &stats, error);
    dataset_close(train);
    TRY(status);
    if (stats.steps == 0)
        return FAIL_USAGE(error, "normalize: the " STATS_SPLIT
                                 " split has no steps to take statistics from");
    if (stats.left_out > 0)
        config_warn(config,
                    "%s: the statistics of \"%s\" leave out %" PRIu64
                    " values that are not finite, first in sample %" PRIu64 " of " STATS_SPLIT,
                    config->samples->name, config->samples->schema->fields[id].name, stats.left_out,
                    stats.first_left_out);
    *out = stats_scaling(&stats, rule);
    return buffer_status(&config->warnings, error);
}

/* Warns of each of `normalize_tags` that no sample has. */
static navpack_status check_tags(reader_config *config, navpack_error *error)
{
    dataset *train;
    TRY(dataset_open_split(config->samples, STATS_SPLIT, &train, error));
    const selection tagged = {.tags = config->options.normalize_tags};
    const navpack_status status =
        selection_walk(train, &tagged, &(sample_walk){.warnings = &config->warnings}, error);
    dataset_close(train);
    return status;
}

navpack_status normalize_outputs(reader_config *config, navpack_error *error)
{
    const schema *columns = config->samples->schema;
    scaling_rule rules[MAX_FIELDS] = {SCALING_NONE};
    for (const char *const *pair = config->options.normalize; pair && pair[0]; pair += 2)
        TRY(choose_rule(columns, pair[0], pair[1], rules, error));

    scaling by[MAX_FIELDS] = {{0}};
    FOR_EACH_OUTPUT (out, &config->outputs) {
        if (!output_is_steps(out))
            continue;
        /* next_obs is scaled with the statistics of obs. */
        const size_t followed = columns->fields[out->field].follows;
        const size_t model = followed && rules[followed] != SCALING_NONE ? followed : out->field;
        if (rules[model] != SCALING_NONE && !by[model].scale)
            TRY(measure(config, model, rules[model], &by[model], error));
        out->scaled = by[model];
    }
    if (config->options.normalize && config->options.normalize_tags)
        TRY_AT(check_tags(config, error), error, "normalize_tags");
    return NAVPACK_OK;
}
