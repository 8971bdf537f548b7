/* Which tensors a reader gives. */
#include <stdio.h>

#include "pack/steps.h"
#include "reader/config.h"

const output outputs[OUTPUTS] = {
    [OUTPUT_IMAGE] = {"input_image", FIELD_MAP, false},
    [OUTPUT_PATH_STATE] = {"path_state", FIELD_MASK_RUNS, false},
    [OUTPUT_PATH_PATCHES] = {"path_patches", FIELD_MASK_RUNS, true},
    [OUTPUT_START] = {"start_position", FIELD_START, false},
    [OUTPUT_GOAL] = {"goal_position", FIELD_GOAL, false},
    [OUTPUT_HEADING] = {"start_heading", FIELD_HEADING, false},
    [OUTPUT_HAS_PATH] = {"has_path", FIELD_HAS_PATH, false},
    [OUTPUT_TOKEN_IDS] = {"token_ids", FIELD_TOKEN_IDS, false},
    [OUTPUT_ATTENTION_MASK] = {"attention_mask", FIELD_TOKEN_IDS, true},
    [OUTPUT_LENGTH] = {"length", FIELD_TOKEN_IDS, false},
    [OUTPUT_COMMAND] = {"command", FIELD_COMMAND, false},
    [OUTPUT_ID] = {"id", FIELD_ID, false},
    [OUTPUT_INSTRUCTION] = {"instruction", FIELD_INSTRUCTION, false},
    [OUTPUT_INDEX] = {"index", NO_FIELD, false},
    [OUTPUT_VALID] = {"valid", NO_FIELD, false},
    [OUTPUT_PATH] = {"path", FIELD_PATH, true},
    [OUTPUT_PATH_LENGTH] = {"path_length", FIELD_PATH, true},
    [OUTPUT_META] = {"meta", FIELD_META, true},
    [OUTPUT_IMAGE_NAME] = {"image_name", FIELD_MAP_NAME, true},
    [OUTPUT_TRANSFORM] = {"transform", FIELD_TRANSFORM, false},
    [OUTPUT_ROTATION] = {"rotation", NO_FIELD, true},
    [OUTPUT_FLIPPED] = {"flipped", NO_FIELD, true},
    [OUTPUT_STEP_LENGTH] = {"step_length", FIELD_STEP_LENGTH, false},
    [OUTPUT_FIRST_STEP] = {"first_step", NO_FIELD, false},
    [OUTPUT_PAD_MASK] = {"pad_mask", NO_FIELD, false},
};

static bool can_give(const reader_config *config, output_id id)
{
    /* These two have defaults, so every pack with positions gives them. */
    const int source =
        id == OUTPUT_HEADING || id == OUTPUT_HAS_PATH ? FIELD_START : outputs[id].source;
    if (id == OUTPUT_FIRST_STEP || id == OUTPUT_PAD_MASK)
        return config->window_size > 0;
    return source == NO_FIELD || schema_has(&config->pack->schema, (size_t)source);
}

static void add_step_output(reader_config *config, size_t id, const char *prefix, const char *name)
{
    step_output *out = &config->steps[config->step_count++];
    *out = (step_output){.field = id, .is_goal = *prefix != '\0'};
    snprintf(out->name, sizeof out->name, "%s%s", prefix, name);
}

/* Lists every tensor that the step fields can give. */
static navpack_status offer_steps(reader_config *config, navpack_error *error)
{
    const schema *columns = &config->pack->schema;
    const navpack_window *window = &config->options.window;
    bool has_next = false;
    config->steps = ARENA_NEW(&config->memory, step_output, 2 * (columns->count - STANDARD_FIELDS));
    if (!config->steps)
        return FAIL_MEMORY(error);
    for (size_t id = STANDARD_FIELDS; id < columns->count; id++) {
        const char *name = columns->fields[id].name, *followed = steps_followed_name(name);
        has_next |= followed != NULL;
        if (!followed || !config->window_size || window->next_obs)
            add_step_output(config, id, "", name);
        if (followed && config->window_size && window->goal)
            add_step_output(config, id, GOAL_PREFIX, followed);
    }
    if (config->window_size && (window->next_obs || window->goal) && !has_next)
        return FAIL_USAGE(error, "%s: the pack has no next_obs, which the window asks for",
                          config->pack->folder);
    return NAVPACK_OK;
}

static void keep_named_steps(reader_config *config, const char *const *names)
{
    size_t kept = 0;
    for (size_t i = 0; i < config->step_count; i++) {
        bool named = false;
        for (const char *const *name = names; *name; name++)
            named |= steps_in_group(config->steps[i].name, *name);
        if (named)
            config->steps[kept++] = config->steps[i];
    }
    config->step_count = kept;
}

static navpack_status request(reader_config *config, const char *name, navpack_error *error)
{
    for (size_t i = 0; i < config->step_count; i++) {
        if (steps_in_group(config->steps[i].name, name))
            return NAVPACK_OK;
    }
    for (output_id id = 0; id < OUTPUTS; id++) {
        if (can_give(config, id) && strcmp(name, outputs[id].name) == 0) {
            config->gives[id] = true;
            return NAVPACK_OK;
        }
    }
    error_format(error, NAVPACK_ERROR_USAGE, "%s: no field is named \"%.80s\"; the pack gives",
                 config->pack->folder, name);
    const char *separator = " ";
    for (output_id id = 0; id < OUTPUTS; id++) {
        if (can_give(config, id)) {
            error_append(error, "%s%s", separator, outputs[id].name);
            separator = ", ";
        }
    }
    for (size_t i = 0; i < config->step_count; i++)
        error_append(error, ", %s", config->steps[i].name);
    return NAVPACK_ERROR_USAGE;
}

static void choose_usual(reader_config *config)
{
    const bool pieces = config->pack->tokenizer.kind == TOKENIZER_WORDPIECE;
    for (output_id id = 0; id < OUTPUTS; id++)
        config->gives[id] = can_give(config, id) &&
                            (!outputs[id].on_request || (pieces && id == OUTPUT_ATTENTION_MASK));
    /* A megabyte for each window would dwarf its steps. */
    if (config->window_size)
        config->gives[OUTPUT_IMAGE] = config->gives[OUTPUT_PATH_STATE] = false;
}

/* A trainer must be able to tell padding, a missing answer and a changed sample from the data. */
static void add_companions(reader_config *config)
{
    bool *gives = config->gives;
    const bool answers = gives[OUTPUT_PATH_STATE] || gives[OUTPUT_PATH_PATCHES] ||
                         gives[OUTPUT_PATH] || gives[OUTPUT_GOAL];
    gives[OUTPUT_PATH_LENGTH] |= gives[OUTPUT_PATH];
    gives[OUTPUT_STEP_LENGTH] |= config->step_count > 0 && !config->window_size;
    gives[OUTPUT_VALID] |= config->options.world_size > 1;
    gives[OUTPUT_HAS_PATH] |= answers && schema_has(&config->pack->schema, FIELD_HAS_PATH);
    gives[OUTPUT_ROTATION] |= config->options.augment != 0;
    gives[OUTPUT_FLIPPED] |= config->options.augment != 0;
}

static void choose_fields(reader_config *config)
{
    bool *reads = config->reads;
    for (output_id id = 0; id < OUTPUTS; id++) {
        if (config->gives[id] && outputs[id].source != NO_FIELD)
            reads[outputs[id].source] = true;
    }
    reads[FIELD_TOKEN_IDS] |=
        reads[FIELD_COMMAND] && config->pack->tokenizer.kind == TOKENIZER_WORDPIECE;
    reads[FIELD_INSTRUCTION] |=
        config->options.augment && (reads[FIELD_TOKEN_IDS] || reads[FIELD_COMMAND]);
    config->redraws = config->redraws && reads[FIELD_MASK_RUNS];
    if (config->redraws) {
        reads[FIELD_MASK_RUNS] = false;
        reads[FIELD_PATH] = true;
    }
}

navpack_status config_choose_outputs(reader_config *config, navpack_error *error)
{
    const navpack_reader_options *options = &config->options;
    TRY(offer_steps(config, error));
    for (const char *const *name = options->fields; name && *name; name++)
        TRY(request(config, *name, error));
    if (options->fields)
        keep_named_steps(config, options->fields);
    else
        choose_usual(config);
    if (!options->fields && options->patch_size)
        TRY(request(config, outputs[OUTPUT_PATH_PATCHES].name, error));
    if (config->gives[OUTPUT_PATH_PATCHES] && !options->patch_size)
        return FAIL_USAGE(error, "the field \"path_patches\" needs a patch_size");
    add_companions(config);
    choose_fields(config);
    return NAVPACK_OK;
}

void config_keep_only(reader_config *config, const span *cells)
{
    for (output_id id = 0; id < OUTPUTS; id++) {
        const int source = outputs[id].source;
        config->gives[id] &= source == NO_FIELD ? id == OUTPUT_VALID : cells[source].data != NULL;
    }
    config->redraws = false;
    config->step_count = 0;
    config->options.batch_size = 1;
}
