/* A batch's large tensors: maps, masks and patches. */
#include "base/dtype.h"
#include "reader/batch_job.h"

static navpack_tensor picture_form(const reader_config *config, output_id id, int64_t rows)
{
    const navpack_reader_options *options = &config->options;
    const int64_t size = config->mask.size, channels = config->pack->channels;
    const char *name = outputs[id].name;
    if (id != OUTPUT_IMAGE) {
        const int64_t side = id == OUTPUT_PATH_PATCHES ? size / options->patch_size : size;
        return (navpack_tensor){name, NULL, NAVPACK_UINT8, 3, {rows, side, side}};
    }
    if (options->channels_first)
        return (navpack_tensor){name, NULL, options->image_dtype, 4, {rows, channels, size, size}};
    return (navpack_tensor){name, NULL, options->image_dtype, 4, {rows, size, size, channels}};
}

navpack_status image_tensors_reserve(batch_job *job, navpack_error *error)
{
    const reader_config *config = job->context->config;
    for (output_id id = 0; id < COUNT_OF(job->images); id++) {
        if (!config->gives[id])
            continue;
        const navpack_tensor form = picture_form(config, id, (int64_t)job->row_count);
        const int64_t usual = MIN(config->options.batch_size, (int64_t)config->split->samples);
        job->images[id] = batch_add(job->batch, job->context->buffers, &form, usual, 0);
        if (!job->images[id])
            return FAIL_MEMORY(error);
    }
    return NAVPACK_OK;
}

/* Room for picture number 0 or 1. In a huge page they spread evenly over the cache. */
static uint8_t *scratch_pixels(const reader_context *context, thread_scratch *scratch,
                               size_t number)
{
    const image shape = map_file_shape(context->config->pack);
    const size_t stride = ROUND_UP(image_bytes(&shape) + PIXELS_SLACK, 4 * KIB);
    if (!scratch->pixels)
        scratch->pixels = tensor_buffer_take(context->buffers, 2 * stride);
    return scratch->pixels ? (uint8_t *)scratch->pixels->data + number * stride : NULL;
}

static navpack_status load_map(const reader_context *context, const batch_row *row,
                               thread_scratch *scratch, const image *map, navpack_error *error)
{
    if (row->pixels) {
        memcpy(map->pixels, row->pixels, image_bytes(map));
        return NAVPACK_OK;
    }
    const digest *name = row->cells[FIELD_MAP].data;
    return map_file_read(context->config->pack, context->verified, *name, &scratch->map,
                         map->pixels, error);
}

static navpack_status shrink_map(image *map, int divisor, buffer *sums, navpack_error *error)
{
    buffer_clear(sums);
    if (!buffer_extend(sums, (size_t)map->width * (size_t)map->channels * sizeof(uint32_t)))
        return FAIL_MEMORY(error);
    pixels_shrink(map->pixels, map, divisor, BUFFER_ITEMS(sums, uint32_t));
    map->width = map->height = map->width / divisor;
    return NAVPACK_OK;
}

/* Each step writes straight into the batch if no other follows it. */
static navpack_status draw_map(const reader_context *context, const batch_row *row,
                               thread_scratch *scratch, uint8_t *out, navpack_error *error)
{
    const reader_config *config = context->config;
    const navpack_reader_options *options = &config->options;
    const bool converts = options->image_dtype != NAVPACK_UINT8 || options->channels_first;
    const bool turns = !orientation_is_identity(row->change), shrinks = config->divisor > 1;
    image map = map_file_shape(config->pack);
    map.pixels =
        converts || turns || shrinks || config->stages ? scratch_pixels(context, scratch, 0) : out;
    TRY(map.pixels ? load_map(context, row, scratch, &map, error) : FAIL_MEMORY(error));
    if (shrinks)
        TRY(shrink_map(&map, config->divisor, &scratch->sums, error));
    if (turns) {
        uint8_t *turned = converts ? scratch_pixels(context, scratch, 1) : out;
        if (!turned)
            return FAIL_MEMORY(error);
        pixels_orient(&config->kernels, turned, &map, row->change);
        map.pixels = turned;
    }
    if (map.pixels != out)
        pixels_convert(&config->kernels, out, options->image_dtype, options->channels_first, &map);
    return NAVPACK_OK;
}

static void draw_mask(const reader_config *config, const batch_row *row, uint8_t *out)
{
    const size_t pixels = (size_t)config->mask.size * (size_t)config->mask.size;
    if (config->stages)
        config->kernels.clear_out(out, pixels);
    else
        memset(out, 0, pixels);
    mask_runs_expand(row->cells[FIELD_MASK_RUNS], config->mask.size, row->change, out);
}

navpack_status image_tensors_draw(const batch_job *job, size_t number, thread_scratch *scratch,
                                  navpack_error *error)
{
    const reader_config *config = job->context->config;
    const batch_row *row = &job->rows[number];
    const span runs = row->cells[FIELD_MASK_RUNS];
    const int size = config->mask.size, patch = config->options.patch_size;
    const size_t pixels = (size_t)size * (size_t)size;
    if (config->gives[OUTPUT_PATH_STATE])
        draw_mask(config, row, job->images[OUTPUT_PATH_STATE] + number * pixels);
    if (config->gives[OUTPUT_PATH_PATCHES])
        mask_runs_patches(runs, size, patch, row->change,
                          job->images[OUTPUT_PATH_PATCHES] +
                              number * (pixels / (size_t)(patch * patch)));
    if (!config->gives[OUTPUT_IMAGE])
        return NAVPACK_OK;
    const size_t bytes =
        pixels * (size_t)config->pack->channels * dtype_size(config->options.image_dtype);
    return draw_map(job->context, row, scratch, job->images[OUTPUT_IMAGE] + number * bytes, error);
}
