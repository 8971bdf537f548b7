#include "reader/layer_tensors.h"

#include "pack/tile_file.h"

navpack_status layer_tensors_reserve(batch_job *job, navpack_error *error)
{
    const reader_config *config = job->context->config;
    const int64_t rows = (int64_t)job->row_count, size = config->mask.size;
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (tensor->kind != OUTPUT_LAYER)
            continue;
        const layer_form *form = &config->samples->schema->layers[tensor->layer];
        const navpack_tensor last = {
            .dtype = form->dtype, form->depth ? 4 : 3, {rows, size, size, form->depth}};
        const navpack_tensor first = {.dtype = form->dtype, 4, {rows, form->depth, size, size}};
        TRY(batch_job_add_large(
            job, tensor, form->depth && config->options.channels_first ? first : last, error));
    }
    return NAVPACK_OK;
}

/* Copies `bytes` of each pixel to where the walk takes it. */
static inline void scatter(uint8_t *out, const uint8_t *in, const image *view, pixel_walk walk,
                           size_t bytes)
{
    const int size = view->width, stride = view->channels;
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < size; column++, in += stride)
            memcpy(out + (size_t)(walk.origin + row * walk.down + column * walk.across) * bytes, in,
                   bytes);
    }
}

/* Turns a view, and splits its pixels among that many planes. */
static void rearrange(uint8_t *out, const image *view, orientation change, size_t planes)
{
    const pixel_walk walk = orientation_walk(change, view->width);
    const size_t bytes = (size_t)view->channels / planes;
    for (size_t plane = 0; plane < planes; plane++, out += image_bytes(view) / planes) {
        const uint8_t *in = view->pixels + plane * bytes;
        /* With a constant size, each copy is one move. */
        switch (bytes) {
        case 1: scatter(out, in, view, walk, 1); break;
        case 2: scatter(out, in, view, walk, 2); break;
        case 4: scatter(out, in, view, walk, 4); break;
        default: scatter(out, in, view, walk, bytes); break;
        }
    }
}

static navpack_status write_layer(const batch_job *job, const output *tensor, size_t number,
                                  thread_scratch *scratch, navpack_error *error)
{
    const reader_config *config = job->context->config;
    const batch_row *row = &job->rows[number];
    const layer_form *form = &config->samples->schema->layers[tensor->layer];
    const tiles_name *files = row->cells[FIELD_LAYERS].data;
    const tile_source source = tile_source_of(job->context->tiles, scratch->cursor,
                                              tiled_layer(form, &files[tensor->layer]));
    const affine to_source =
        map_fit_to_raster(&row->to_canvas, row->cells[FIELD_MAP_CORNER], &source.base.shape,
                          config->samples->settings->mask.size);

    image view = {config->mask.size, config->mask.size, layer_pixel_bytes(form), NULL};
    uint8_t *out = (uint8_t *)*batch_job_data(job, tensor) + number * image_bytes(&view);
    const size_t planes = config->options.channels_first ? (size_t)MAX(form->depth, 1) : 1;
    const bool in_place = planes == 1 && orientation_is_identity(row->pixel_change);
    buffer_clear(&scratch->layer);
    if (!(view.pixels = in_place ? out : buffer_extend(&scratch->layer, image_bytes(&view))))
        return FAIL_MEMORY(error);
    TRY(view_nearest(&source.base, &to_source, &view, &scratch->view, error));
    if (!in_place)
        rearrange(out, &view, row->pixel_change, planes);
    return NAVPACK_OK;
}

navpack_status layer_tensors_fill(const batch_job *job, size_t number, thread_scratch *scratch,
                                  navpack_error *error)
{
    FOR_EACH_OUTPUT (tensor, &job->context->config->outputs) {
        if (tensor->kind == OUTPUT_LAYER)
            TRY(write_layer(job, tensor, number, scratch, error));
    }
    return NAVPACK_OK;
}
