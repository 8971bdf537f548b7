#include "reader/image_tensors.h"

#include "base/dtype.h"

static navpack_tensor form_of(const reader_config *config, const output *tensor, int64_t rows)
{
    const navpack_reader_options *options = &config->options;
    const int64_t size = config->mask.size, channels = config->samples->settings->channels;
    const char *name = tensor->name;
    if (tensor->kind != OUTPUT_IMAGE) {
        const int64_t side = tensor->kind == OUTPUT_PATCHES ? size / options->patch_size : size;
        return (navpack_tensor){name, NULL, NAVPACK_UINT8, 3, {rows, side, side}};
    }
    if (options->channels_first)
        return (navpack_tensor){name, NULL, options->image_dtype, 4, {rows, channels, size, size}};
    return (navpack_tensor){name, NULL, options->image_dtype, 4, {rows, size, size, channels}};
}

navpack_status image_tensors_reserve(batch_job *job, navpack_error *error)
{
    const reader_config *config = job->context->config;
    const int64_t usual_rows = MIN(config->options.batch_size, (int64_t)config->samples->length);
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (!output_is_image(tensor))
            continue;
        const navpack_tensor form = form_of(config, tensor, (int64_t)job->row_count);
        char **data = batch_job_data(job, tensor);
        *data = batch_add(job->batch, job->context->buffers, &form, usual_rows, 0);
        if (!*data)
            return FAIL(error, NAVPACK_ERROR_MEMORY,
                        "out of memory for the \"%s\" of another batch; lower prefetch (%d) or "
                        "batch_size, or keep fewer batches",
                        tensor->name, config->options.prefetch);
    }
    return NAVPACK_OK;
}

/* Room for working image number 0 or 1. In a huge page they spread evenly over the cache. */
static uint8_t *scratch_pixels(const reader_context *context, thread_scratch *scratch,
                               size_t number)
{
    const image shape = settings_map_shape(context->config->samples->settings);
    const size_t stride = ROUND_UP(image_bytes(&shape) + PIXELS_SLACK, 4 * KIB);
    if (!scratch->pixels)
        scratch->pixels = tensor_buffer_take(context->buffers, 2 * stride);
    return scratch->pixels ? (uint8_t *)scratch->pixels->data + number * stride : NULL;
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
    image map = settings_map_shape(config->samples->settings);
    map.pixels =
        converts || turns || shrinks || config->streams ? scratch_pixels(context, scratch, 0) : out;
    TRY(map.pixels ? dataset_read_map(scratch->cursor, row->item.sample, map.pixels, error)
                   : FAIL_MEMORY(error));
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

static void draw_mask(const reader_config *config, span runs, orientation change, uint8_t *out)
{
    const size_t pixels = (size_t)config->mask.size * (size_t)config->mask.size;
    if (config->streams)
        config->kernels.clear_out(out, pixels);
    else
        memset(out, 0, pixels);
    mask_runs_expand(runs, config->mask.size, change, out);
}

navpack_status image_tensors_fill(const batch_job *job, size_t row, thread_scratch *scratch,
                                  navpack_error *error)
{
    const reader_config *config = job->context->config;
    const batch_row *sample = &job->rows[row];
    const int size = config->mask.size, patch = config->options.patch_size;
    const size_t pixels = (size_t)size * (size_t)size;
    const size_t map_bytes = pixels * (size_t)config->samples->settings->channels *
                             dtype_size(config->options.image_dtype);
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        uint8_t *out = (uint8_t *)*batch_job_data(job, tensor);
        const span runs = sample->cells[tensor->field];
        if (tensor->kind == OUTPUT_IMAGE)
            TRY(draw_map(job->context, sample, scratch, out + row * map_bytes, error));
        else if (tensor->kind == OUTPUT_MASK)
            draw_mask(config, runs, sample->change, out + row * pixels);
        else if (tensor->kind == OUTPUT_PATCHES)
            mask_runs_patches(runs, size, patch, sample->change,
                              out + row * (pixels / (size_t)(patch * patch)));
    }
    return NAVPACK_OK;
}
