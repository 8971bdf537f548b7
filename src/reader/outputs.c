/* Which tensors a reader gives. */
#include "reader/plan.h"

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
    [OUTPUT_TRANSFORM] = {"transform", FIELD_TRANSFORM, true},
    [OUTPUT_ROTATION] = {"rotation", NO_FIELD, true},
    [OUTPUT_FLIPPED] = {"flipped", NO_FIELD, true},
};

static bool can_give(const plan *reading, output_id id)
{
    /* These two have defaults, so every pack with positions gives them. */
    const int source =
        id == OUTPUT_HEADING || id == OUTPUT_HAS_PATH ? FIELD_START : outputs[id].source;
    return source == NO_FIELD || schema_has(&reading->pack->schema, (size_t)source);
}

static navpack_status request(plan *reading, const char *name, navpack_error *error)
{
    for (output_id id = 0; id < OUTPUTS; id++) {
        if (can_give(reading, id) && strcmp(name, outputs[id].name) == 0) {
            reading->gives[id] = true;
            return NAVPACK_OK;
        }
    }
    error_format(error, NAVPACK_ERROR_USAGE, "%s: no field is named \"%.80s\"; the pack gives",
                 reading->pack->folder, name);
    const char *separator = " ";
    for (output_id id = 0; id < OUTPUTS; id++) {
        if (can_give(reading, id)) {
            error_append(error, "%s%s", separator, outputs[id].name);
            separator = ", ";
        }
    }
    return NAVPACK_ERROR_USAGE;
}

static void choose_usual(plan *reading)
{
    const bool pieces = reading->pack->tokenizer.kind == TOKENIZER_WORDPIECE;
    for (output_id id = 0; id < OUTPUTS; id++)
        reading->gives[id] = can_give(reading, id) &&
                             (!outputs[id].on_request || (pieces && id == OUTPUT_ATTENTION_MASK));
}

/* A trainer must be able to tell padding, a missing answer and a changed sample from the data. */
static void add_companions(plan *reading)
{
    bool *gives = reading->gives;
    const bool answers = gives[OUTPUT_PATH_STATE] || gives[OUTPUT_PATH_PATCHES] ||
                         gives[OUTPUT_PATH] || gives[OUTPUT_GOAL];
    gives[OUTPUT_PATH_LENGTH] |= gives[OUTPUT_PATH];
    gives[OUTPUT_VALID] |= reading->options.world_size > 1;
    gives[OUTPUT_HAS_PATH] |= answers && schema_has(&reading->pack->schema, FIELD_HAS_PATH);
    gives[OUTPUT_ROTATION] |= reading->options.augment != 0;
    gives[OUTPUT_FLIPPED] |= reading->options.augment != 0;
}

static void choose_fields(plan *reading)
{
    bool *reads = reading->reads;
    for (output_id id = 0; id < OUTPUTS; id++) {
        if (reading->gives[id] && outputs[id].source != NO_FIELD)
            reads[outputs[id].source] = true;
    }
    reads[FIELD_TOKEN_IDS] |=
        reads[FIELD_COMMAND] && reading->pack->tokenizer.kind == TOKENIZER_WORDPIECE;
    reads[FIELD_INSTRUCTION] |=
        reading->options.augment && (reads[FIELD_TOKEN_IDS] || reads[FIELD_COMMAND]);
    reading->redraws = reading->redraws && reads[FIELD_MASK_RUNS];
    if (reading->redraws) {
        reads[FIELD_MASK_RUNS] = false;
        reads[FIELD_PATH] = true;
    }
}

navpack_status plan_choose_outputs(plan *reading, navpack_error *error)
{
    const navpack_reader_options *options = &reading->options;
    for (const char *const *name = options->fields; name && *name; name++)
        TRY(request(reading, *name, error));
    if (!options->fields)
        choose_usual(reading);
    if (!options->fields && options->patch_size)
        TRY(request(reading, outputs[OUTPUT_PATH_PATCHES].name, error));
    if (reading->gives[OUTPUT_PATH_PATCHES] && !options->patch_size)
        return FAIL_USAGE(error, "the field \"path_patches\" needs a patch_size");
    add_companions(reading);
    choose_fields(reading);
    return NAVPACK_OK;
}

void plan_keep_only(plan *reading, const span *cells)
{
    for (output_id id = 0; id < OUTPUTS; id++) {
        const int source = outputs[id].source;
        reading->gives[id] &= source == NO_FIELD ? id == OUTPUT_VALID : cells[source].data != NULL;
    }
    reading->redraws = false;
    reading->options.batch_size = 1;
}
