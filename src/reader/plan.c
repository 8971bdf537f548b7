#include "reader/plan.h"

#include <inttypes.h>

#include "base/bounds.h"

/* Reading is bound by memory, which a few threads saturate. */
enum { MOST_DEFAULT_THREADS = 8, DEFAULT_PREFETCH = 2, MOST_PREFETCH = 1024 };

_Static_assert(offsetof(navpack_reader_options, reserved) + sizeof(bool) ==
                   sizeof(navpack_reader_options),
               "tail padding would be mistaken for the members that a later release adds");

const output outputs[OUTPUTS] = {
    [OUTPUT_IMAGE] = {"input_image", FIELD_MAP, false},
    [OUTPUT_PATH_STATE] = {"path_state", FIELD_MASK_RUNS, false},
    [OUTPUT_PATH_PATCHES] = {"path_patches", FIELD_MASK_RUNS, true},
    [OUTPUT_START] = {"start_position", FIELD_START, false},
    [OUTPUT_GOAL] = {"goal_position", FIELD_GOAL, false},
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
};

static navpack_status copy_options(navpack_reader_options *out, const navpack_reader_options *given,
                                   navpack_error *error)
{
    *out = (navpack_reader_options)NAVPACK_READER_OPTIONS_INIT;
    if (!given)
        return NAVPACK_OK;
    if (given->struct_size <= offsetof(navpack_reader_options, reserved))
        return FAIL_USAGE(error, "the options must start as NAVPACK_READER_OPTIONS_INIT");
    if (given->struct_size > sizeof *out)
        return FAIL_USAGE(error, "the program was built for a later navpack than this one, %s",
                          navpack_version());
    memcpy(out, given, given->struct_size);
    return NAVPACK_OK;
}

static navpack_status check_range(const char *name, int64_t number, int64_t low, int64_t high,
                                  navpack_error *error)
{
    if (number < low || number > high)
        return FAIL_USAGE(error, "%s must be from %" PRId64 " to %" PRId64 ", found %" PRId64, name,
                          low, high, number);
    return NAVPACK_OK;
}

static void fill_defaults(navpack_reader_options *options, const manifest *pack)
{
    if (options->batch_size == 0)
        options->batch_size = pack->batch_size;
    if (options->pad == NAVPACK_PAD_DEFAULT)
        options->pad = pack->pad_to_max ? NAVPACK_PAD_MAX : NAVPACK_PAD_LONGEST;
    if (options->threads == 0)
        options->threads = MIN(cpu_count(), MOST_DEFAULT_THREADS);
    if (options->prefetch == 0)
        options->prefetch = DEFAULT_PREFETCH;
}

static navpack_status check_options(const navpack_reader_options *options, int image_size,
                                    navpack_error *error)
{
    TRY(check_range("batch_size", options->batch_size, 1, LIMIT_BATCH_SIZE, error));
    TRY(check_range("pad", options->pad, NAVPACK_PAD_LONGEST, NAVPACK_PAD_MAX, error));
    TRY(check_range("world_size", options->world_size, 1, INT32_MAX, error));
    TRY(check_range("rank", options->rank, 0, options->world_size - 1, error));
    TRY(check_range("threads", options->threads, 1, LIMIT_THREADS, error));
    TRY(check_range("prefetch", options->prefetch, 1, MOST_PREFETCH, error));
    const navpack_dtype dtype = options->image_dtype;
    if (dtype != NAVPACK_UINT8 && (dtype < NAVPACK_FLOAT16 || dtype > NAVPACK_FLOAT64))
        return FAIL_USAGE(error, "image_dtype must be uint8, float16, float32 or float64");
    if (options->patch_size < 0 || (options->patch_size && image_size % options->patch_size != 0))
        return FAIL_USAGE(error, "patch_size must divide the image size of %d, found %d",
                          image_size, options->patch_size);
    return NAVPACK_OK;
}

static bool can_give(const plan *reading, output_id id)
{
    return outputs[id].source == NO_FIELD ||
           schema_has(&reading->pack->schema, (size_t)outputs[id].source);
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

static navpack_status choose_outputs(plan *reading, navpack_error *error)
{
    const navpack_reader_options *options = &reading->options;
    const bool pieces = reading->pack->tokenizer.kind == TOKENIZER_WORDPIECE;
    for (const char *const *name = options->fields; name && *name; name++)
        TRY(request(reading, *name, error));
    if (!options->fields) {
        for (output_id id = 0; id < OUTPUTS; id++)
            reading->gives[id] = can_give(reading, id) && !outputs[id].on_request;
        reading->gives[OUTPUT_ATTENTION_MASK] = pieces && can_give(reading, OUTPUT_ATTENTION_MASK);
        if (options->patch_size)
            TRY(request(reading, outputs[OUTPUT_PATH_PATCHES].name, error));
    }
    if (reading->gives[OUTPUT_PATH_PATCHES] && !options->patch_size)
        return FAIL_USAGE(error, "the field \"path_patches\" needs a patch_size");

    /* Padding must never pass for data. */
    reading->gives[OUTPUT_PATH_LENGTH] |= reading->gives[OUTPUT_PATH];
    reading->gives[OUTPUT_VALID] |= options->world_size > 1;

    for (output_id id = 0; id < OUTPUTS; id++) {
        if (reading->gives[id] && outputs[id].source != NO_FIELD)
            reading->reads[outputs[id].source] = true;
    }
    reading->reads[FIELD_TOKEN_IDS] |= pieces && reading->gives[OUTPUT_COMMAND];
    return NAVPACK_OK;
}

navpack_status plan_make(plan *out, const manifest *pack, const char *split,
                         const navpack_reader_options *options, navpack_error *error)
{
    *out = (plan){.pack = pack, .kernels = pixels_kernels(cpu_best_level())};
    TRY(manifest_find_split(pack, split, &out->split, error));
    TRY(copy_options(&out->options, options, error));
    fill_defaults(&out->options, pack);
    TRY(check_options(&out->options, pack->mask.size, error));
    return choose_outputs(out, error);
}
