#include "reader/layer_tensors.h"

#include "pack/tile_file.h"

navpack_status layer_tensors_reserve(batch_draft *draft, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    const int64_t rows = (int64_t)draft->row_count, size = config->mask.size;
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (tensor->kind != OUTPUT_LAYER)
            continue;
        const layer_form *form = &config->samples->schema->layers[tensor->layer];
        const navpack_tensor last = {
            .dtype = form->dtype, form->depth ? 4 : 3, {rows, size, size, form->depth}};
        const navpack_tensor first = {.dtype = form->dtype, 4, {rows, form->depth, size, size}};
        TRY(batch_draft_add_large(
            draft, tensor, form->depth && config->options.channels_first ? first : last, error));
    }
    return NAVPACK_OK;
}

/* Copies `bytes` bytes of each pixel to the position that `walk` gives for that pixel. */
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

/* Turns and mirrors a view. With several `planes`, it also puts the channels first. */
static void rearrange(uint8_t *out, const image *view, orientation change, size_t planes)
{
    const pixel_walk walk = orientation_walk(change, view->width);
    const size_t bytes = (size_t)view->channels / planes;
    for (size_t plane = 0; plane < planes; plane++, out += image_bytes(view) / planes) {
        const uint8_t *in = view->pixels + plane * bytes;
        /* With a constant size, the compiler turns each memcpy into one move. */
        switch (bytes) {
        case 1: scatter(out, in, view, walk, 1); break;
        case 2: scatter(out, in, view, walk, 2); break;
        case 4: scatter(out, in, view, walk, 4); break;
        default: scatter(out, in, view, walk, bytes); break;
        }
    }
}

static navpack_status write_layer(const batch_draft *draft, const output *tensor, size_t number,
                                  thread_scratch *scratch, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    const batch_row *row = &draft->rows[number];
    const layer_form *form = &config->samples->schema->layers[tensor->layer];
    const tile_file_ref *files = row->cells[FIELD_LAYERS].data;
    const storage *from = dataset_part(config->samples, row->origin.part)->storage;
    const tile_source source = tile_source_of(draft->context->tiles, from, &scratch->files,
                                              tiled_layer(form, &files[tensor->layer]));
    const affine to_source =
        map_fit_to_raster(&row->to_canvas, row->cells[FIELD_MAP_CORNER], &source.base.shape,
                          config->samples->settings->mask.size);

    image view = {config->mask.size, config->mask.size, layer_pixel_bytes(form), NULL};
    uint8_t *out = (uint8_t *)*batch_draft_data(draft, tensor) + number * image_bytes(&view);
    const size_t planes = config->options.channels_first ? (size_t)MAX(form->depth, 1) : 1;
    const bool direct = planes == 1 && orientation_is_identity(row->pixel_change);
    buffer_clear(&scratch->layer);
    if (!(view.pixels = direct ? out : buffer_extend(&scratch->layer, image_bytes(&view))))
        return FAIL_MEMORY(error);
    TRY(view_nearest(&source.base, &to_source, &view, &scratch->view, error));
    if (!direct)
        rearrange(out, &view, row->pixel_change, planes);
    return NAVPACK_OK;
}

navpack_status layer_tensors_fill(const batch_draft *draft, size_t number, thread_scratch *scratch,
                                  navpack_error *error)
{
    FOR_EACH_OUTPUT (tensor, &draft->context->config->outputs) {
        if (tensor->kind == OUTPUT_LAYER)
            TRY(write_layer(draft, tensor, number, scratch, error));
    }
    return NAVPACK_OK;
}
