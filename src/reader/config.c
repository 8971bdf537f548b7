#include "reader/config.h"

#include <inttypes.h>
#include <math.h>

#include "base/dtype.h"
#include "base/number.h"
#include "codec/utf8.h"
#include "os/resources.h"
#include "reader/crop.h"
#include "reader/options.h"
#include "text/directions.h"
#include "text/string_list.h"
#include "text/unicode.h"

/* Batches that take less than this are not checked against the memory limit, which takes time to
 * look up. */
#define SURELY_FITS (64 * MIB)

/* The checks that the option table cannot make, because they depend on the dataset or on another
 * option. */
static navpack_status check_together(const navpack_reader_options *options, const dataset *samples,
                                     navpack_error *error)
{
    const pack_settings *pack = samples->settings;
    TRY(reader_option_check_range("max_len", options->max_len,
                                  MIN(1 + pack->tokenizer.special_tokens, pack->max_len),
                                  pack->max_len, error));
    TRY(reader_option_check_range("rank", options->rank, 0, options->world_size - 1, error));
    if (options->crop.extent == 0 && pack->mask.size % options->image_size != 0)
        return FAIL_USAGE(error,
                          "image_size must divide the pack's %d, found %d; another size takes a "
                          "crop, or a new build",
                          pack->mask.size, options->image_size);
    if (options->patch_size && options->image_size % options->patch_size != 0)
        return FAIL_USAGE(error, "patch_size must divide the image size of %d, found %d",
                          options->image_size, options->patch_size);
    if (!options->allocator.allocate != !options->allocator.release)
        return FAIL_USAGE(error, "an allocator needs both `allocate` and `release`");
    if (options->window.seq_length && !schema_has(samples->schema, FIELD_STEP_LENGTH))
        return FAIL_USAGE(error,
                          "%s: a window needs steps, and the pack has none; build it with --steps",
                          samples->name);
    return NAVPACK_OK;
}

static void choose_canvas(reader_config *config)
{
    const navpack_reader_options *options = &config->options;
    const mask_style *built = &config->samples->settings->mask;
    config->crops = options->crop.extent > 0;
    config->mask =
        (mask_style){options->image_size, options->path_width, built->compat && !config->crops,
                     options->connect == NAVPACK_CONNECT_ON};
    config->divisor = config->crops ? 1 : built->size / options->image_size;
    config->kernels = pixels_kernels(cpu_best_level());
}

/* The size of one batch's maps, layers and masks. Its other tensors are small in comparison. */
static uint64_t batch_bytes(const reader_config *config)
{
    const uint64_t pixels = (uint64_t)config->mask.size * (uint64_t)config->mask.size;
    const uint64_t map =
        (uint64_t)config->samples->settings->channels * dtype_size(config->options.image_dtype);
    uint64_t bytes = config->outputs.has_maps * map + outputs_have(&config->outputs, OUTPUT_MASK);
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (tensor->kind == OUTPUT_LAYER)
            bytes += (uint64_t)layer_pixel_bytes(&config->samples->schema->layers[tensor->layer]);
    }
    return config_full_rows(config) * pixels * bytes;
}

/* Refuses a prefetch that cannot fit. Linux would grant the memory, and then kill the process as
 * the batches filled it. */
static navpack_status check_memory(const reader_config *config, navpack_error *error)
{
    char each[NUMBER_TEXT_SIZE], all[NUMBER_TEXT_SIZE];
    const uint64_t batch = batch_bytes(config), prefetch = (uint64_t)config->options.prefetch;
    if (batch * prefetch <= SURELY_FITS || batch * prefetch <= memory_limit())
        return NAVPACK_OK;
    return FAIL_USAGE(
        error,
        "a prefetch of %" PRIu64 " keeps that many batches of %s each, and this process may use "
        "%s; prefetch counts batches, so lower it, or batch_size",
        prefetch, number_format_bytes(each, batch), number_format_bytes(all, memory_limit()));
}

void config_choose_reads(reader_config *config)
{
    const pack_settings *pack = config->samples->settings;
    bool *reads = config->reads;
    memset(reads, 0, sizeof config->reads);
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (output_has_field(tensor) && !output_is_steps(tensor))
            reads[tensor->field] = true;
    }
    /* Words are padded to the width of the tokens. An augmentation makes both again from the
     * instruction. */
    reads[FIELD_TOKEN_IDS] |= reads[FIELD_COMMAND] && tokenizer_is_foreign(&pack->tokenizer);
    reads[FIELD_TRANSFORM] |= outputs_have(&config->outputs, OUTPUT_START_VIEW);
    reads[FIELD_INSTRUCTION] |=
        config->options.augment && (reads[FIELD_TOKEN_IDS] || reads[FIELD_COMMAND]);

    config->redraws =
        reads[FIELD_MASK_RUNS] &&
        (config->crops || config->divisor > 1 || config->samples->masks_vary ||
         config->mask.width != pack->mask.width || config->mask.connect != pack->mask.connect);
    reads[FIELD_MASK_RUNS] &= !config->redraws;
    reads[FIELD_PATH] |= config->redraws;

    config->tiled_maps =
        reads[FIELD_MAP] && config->crops && schema_has(config->samples->schema, FIELD_TILES);
    config->whole_maps = reads[FIELD_MAP] && !config->tiled_maps;
    reads[FIELD_MAP] = config->whole_maps || outputs_have(&config->outputs, OUTPUT_MAP_INDEX);
    reads[FIELD_TILES] = config->tiled_maps;
    reads[FIELD_MAP_CORNER] = config->tiled_maps || reads[FIELD_LAYERS];
    if (config->crops)
        crop_choose_reads(config->samples->schema, reads);
}

static navpack_status check_per_channel(const char *name, const navpack_per_channel *given,
                                        int channels, navpack_error *error)
{
    if (given->count != 0 && given->count != 1 && given->count != channels)
        return FAIL_USAGE(error,
                          "%s takes one value, or one for each of the maps' channels (%d); found "
                          "%" PRId64,
                          name, channels, given->count);
    for (int64_t i = 0; i < given->count; i++) {
        if (!(fabs(given->values[i]) <= FLT_MAX))
            return FAIL_USAGE(error, "%s must be finite, found %g", name, given->values[i]);
    }
    return NAVPACK_OK;
}

static double value_for(const navpack_per_channel *given, int channel, double fallback)
{
    return given->count == 0 ? fallback : given->values[given->count == 1 ? 0 : channel];
}

/* Checks `image_mean` and `image_std`, and makes the lookup table that applies them. */
static navpack_status prepare_levels(reader_config *config, navpack_error *error)
{
    const navpack_reader_options *options = &config->options;
    const int channels = config->samples->settings->channels;
    if (options->image_mean.count == 0 && options->image_std.count == 0)
        return NAVPACK_OK;
    TRY(check_per_channel("image_mean", &options->image_mean, channels, error));
    TRY(check_per_channel("image_std", &options->image_std, channels, error));
    if (options->image_dtype == NAVPACK_UINT8)
        return FAIL_USAGE(error, "image_mean and image_std need a float image_dtype, not uint8");

    level_table *table = ARENA_NEW(&config->memory, level_table, 1);
    if (!table)
        return FAIL_MEMORY(error);
    table->dtype = options->image_dtype;
    bool too_bright = false;
    for (int channel = 0; channel < channels; channel++) {
        const double mean = value_for(&options->image_mean, channel, 0);
        const double deviation = value_for(&options->image_std, channel, 1);
        if (deviation < FLT_MIN)
            return FAIL_USAGE(error, "image_std must be above 0, found %g", deviation);
        too_bright |= mean > 1;
        levels_set(table, channel, mean, deviation);
    }
    config->levels = table;
    if (too_bright)
        config_warn(config,
                    "image_mean is over 1, but it is subtracted from maps that run from 0 to 1; "
                    "divide it and image_std by 255");
    return buffer_status(&config->warnings, error);
}

static bool rewrites_words(const reader_config *config)
{
    const uint64_t augment = config->options.augment;
    return augment && config->reads[FIELD_INSTRUCTION] &&
           (config->options.turn_words ||
            (augment & NAVPACK_AUGMENT_FLIP && config->mirror_pairs.size > 0));
}

static navpack_status prepare_rewriting(reader_config *config, navpack_error *error)
{
    if (config->samples->settings->tokenizer.kind == TOKENIZER_GIVEN)
        return FAIL_USAGE(error,
                          "%s: augment rewrites words such as \"left\" and \"north\", and cannot "
                          "rewrite token ids that were given; leave it out, or build with another "
                          "--tokenizer",
                          config->samples->name);
    if (config->outputs.has_features)
        config_warn(config, "augment rewrites words such as \"left\" and \"north\", but leaves the "
                            "features as they are, so an instruction may no longer fit them");
    TRY(buffer_status(&config->warnings, error));
    return dataset_read_vocabulary(config->samples, &config->words, error);
}

static navpack_status prepare_augmentation(reader_config *config, navpack_error *error)
{
    const char *const *words = config->options.mirror_words;
    buffer *pairs = &config->mirror_pairs;
    if (config->options.augment && config->outputs.has_steps)
        return FAIL_USAGE(error,
                          "augment cannot turn a sample's steps; leave them out with `fields`");
    if (!words)
        buffer_append(pairs, directions_default_pairs.data, directions_default_pairs.size);
    for (size_t i = 0; words && words[i]; i++) {
        if (!*words[i] || (i % 2 == 0 && !words[i + 1]) ||
            utf8_check(span_of(words[i]), NULL) != NAVPACK_OK)
            return FAIL_USAGE(error, "mirror_words must be pairs of words");
        unicode_put_lower(pairs, span_of(words[i]));
        buffer_put_char(pairs, '\0');
    }
    TRY(buffer_status(pairs, error));
    return rewrites_words(config) ? prepare_rewriting(config, error) : NAVPACK_OK;
}

navpack_status config_make(reader_config *out, dataset *samples,
                           const navpack_reader_options *options, navpack_error *error)
{
    *out = (reader_config){.samples = samples, .workers = 1};
    TRY(reader_options_complete(&out->options, options, samples->settings, error));
    TRY(check_together(&out->options, samples, error));
    if (out->options.static_shapes && options->pad == NAVPACK_PAD_LONGEST)
        return FAIL_USAGE(error, "static_shapes pads tokens to max_len, so it cannot go with "
                                 "pad=\"longest\"; leave out pad, and lower max_len to save work");
    if (out->options.static_shapes)
        out->options.pad = NAVPACK_PAD_MAX;
    out->candidates = out->options.indices.places ? out->options.indices.count : samples->length;
    const navpack_window *window = &out->options.window;
    out->window_size = window->seq_length ? window->frame_stack - 1 + window->seq_length : 0;
    choose_canvas(out);
    TRY(outputs_choose(&out->outputs, samples, &out->options, &out->memory, error));
    TRY(crop_check(out, error));
    TRY(prepare_levels(out, error));
    config_choose_reads(out);
    TRY(check_memory(out, error));
    if (samples->masks_vary && out->outputs.has_masks &&
        !(options && options->path_width && options->connect))
        config_warn(out, "the parts of the mix differ in path_width or connect, so all masks are "
                         "drawn with the first's; give the reader both to choose");
    TRY(buffer_status(&out->warnings, error));
    return prepare_augmentation(out, error);
}

void config_warn(reader_config *config, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    string_list_add_message(&config->warnings, format, arguments);
    va_end(arguments);
}

void config_free(reader_config *config)
{
    for (size_t i = 0; i < COUNT_OF(config->tables); i++)
        navpack_features_close(config->tables[i]);
    map_table_free(&config->map_numbers);
    buffer_free(&config->mirror_pairs);
    buffer_free(&config->warnings);
    vocabulary_free(&config->words);
    arena_free(&config->memory);
}
