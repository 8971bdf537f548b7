#include "reader/config.h"

#include <inttypes.h>

#include "base/limits.h"
#include "codec/utf8.h"
#include "os/resources.h"
#include "pack/side_file.h"
#include "text/directions.h"
#include "text/unicode.h"

/* Reading is bound by memory, which a few threads saturate. */
enum { MOST_DEFAULT_THREADS = 8, DEFAULT_PREFETCH = 2, MOST_PREFETCH = 1024 };

/* A smaller batch may still be in the cache when the trainer takes it. */
#define STAGED_BATCH_PIXELS (2 * MIB)

_Static_assert(offsetof(navpack_reader_options, normalize_tags) + sizeof(void *) ==
                   sizeof(navpack_reader_options),
               "tail padding would be mistaken for the members that a later release adds");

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
    if (options->path_width == 0)
        options->path_width = pack->mask.width;
    if (options->connect == NAVPACK_CONNECT_DEFAULT)
        options->connect = pack->mask.connect ? NAVPACK_CONNECT_ON : NAVPACK_CONNECT_OFF;
    if (options->max_len == 0)
        options->max_len = (int32_t)pack->max_len;
    if (options->image_size == 0)
        options->image_size = pack->mask.size;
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

static navpack_status config_masks(reader_config *out, navpack_error *error)
{
    const navpack_reader_options *options = &out->options;
    const mask_style *built = &out->pack->mask;
    TRY(check_range("path_width", options->path_width, 1, LIMIT_CANVAS_SIDE, error));
    TRY(check_range("connect", options->connect, NAVPACK_CONNECT_ON, NAVPACK_CONNECT_OFF, error));
    if (options->image_size < 1 || built->size % options->image_size != 0)
        return FAIL_USAGE(
            error, "image_size must divide the pack's %d, found %d; another size takes a new build",
            built->size, options->image_size);
    out->mask = (mask_style){options->image_size, options->path_width, built->compat,
                             options->connect == NAVPACK_CONNECT_ON};
    out->divisor = built->size / options->image_size;
    out->redraws =
        out->divisor > 1 || out->mask.width != built->width || out->mask.connect != built->connect;
    return NAVPACK_OK;
}

static navpack_status config_window(reader_config *out, navpack_error *error)
{
    const navpack_window *window = &out->options.window;
    if (window->seq_length == 0)
        return NAVPACK_OK;
    TRY(check_range("seq_length", window->seq_length, 1, LIMIT_ROLLOUT_STEPS, error));
    TRY(check_range("frame_stack", window->frame_stack, 1, LIMIT_ROLLOUT_STEPS, error));
    if (!schema_has(&out->pack->schema, FIELD_STEP_LENGTH))
        return FAIL_USAGE(error,
                          "%s: a window needs steps, and the pack has none; build it with --steps",
                          out->pack->folder);
    out->window_size = window->frame_stack - 1 + window->seq_length;
    return NAVPACK_OK;
}

static navpack_status config_augmentation(reader_config *out, navpack_error *error)
{
    const char *const *words = out->options.mirror_words;
    if (out->options.augment & ~(uint64_t)(NAVPACK_AUGMENT_ROTATE | NAVPACK_AUGMENT_FLIP))
        return FAIL_USAGE(error, "augment takes only rotate and flip");
    if (out->options.augment && out->step_count > 0)
        return FAIL_USAGE(error,
                          "augment cannot turn a sample's steps; leave them out with `fields`");
    if (!words)
        buffer_append(&out->mirror_pairs, directions_usual_pairs.data, directions_usual_pairs.size);
    for (size_t i = 0; words && words[i]; i++) {
        if (!*words[i] || (i % 2 == 0 && !words[i + 1]) ||
            utf8_check(span_of(words[i]), NULL) != NAVPACK_OK)
            return FAIL_USAGE(error, "mirror_words must be pairs of words");
        unicode_put_lower(&out->mirror_pairs, span_of(words[i]));
        buffer_put_char(&out->mirror_pairs, '\0');
    }
    if (out->options.augment && out->reads[FIELD_INSTRUCTION])
        TRY(side_file_read_vocabulary(out->pack, &out->words, error));
    return buffer_status(&out->mirror_pairs, error);
}

navpack_status config_make(reader_config *out, const manifest *pack, const char *split,
                           const navpack_reader_options *options, navpack_error *error)
{
    *out = (reader_config){.pack = pack, .kernels = pixels_kernels(cpu_best_level())};
    TRY(manifest_find_split(pack, split, &out->split, error));
    TRY(copy_options(&out->options, options, error));
    fill_defaults(&out->options, pack);
    TRY(check_range("max_len", out->options.max_len,
                    MIN(1 + pack->tokenizer.special_tokens, pack->max_len), pack->max_len, error));
    TRY(config_masks(out, error));
    TRY(check_options(&out->options, out->mask.size, error));
    out->stages = out->kernels.streams && (size_t)out->options.batch_size * (size_t)out->mask.size *
                                                  (size_t)out->mask.size >=
                                              STAGED_BATCH_PIXELS;
    TRY(config_window(out, error));
    TRY(config_choose_outputs(out, error));
    return config_augmentation(out, error);
}

void config_free(reader_config *config)
{
    buffer_free(&config->mirror_pairs);
    vocabulary_free(&config->words);
    arena_free(&config->memory);
}
