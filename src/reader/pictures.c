/* A batch's large tensors: maps, masks and patches. */
#include "base/dtype.h"
#include "reader/assembly.h"

static navpack_tensor picture_form(const plan *reading, output_id id, int64_t rows)
{
    const navpack_reader_options *options = &reading->options;
    const int64_t size = reading->pack->mask.size, channels = reading->pack->channels;
    const char *name = outputs[id].name;
    if (id != OUTPUT_IMAGE) {
        const int64_t side = id == OUTPUT_PATH_PATCHES ? size / options->patch_size : size;
        return (navpack_tensor){name, NULL, NAVPACK_UINT8, 3, {rows, side, side}};
    }
    if (options->channels_first)
        return (navpack_tensor){name, NULL, options->image_dtype, 4, {rows, channels, size, size}};
    return (navpack_tensor){name, NULL, options->image_dtype, 4, {rows, size, size, channels}};
}

navpack_status pictures_reserve(assembly *work, navpack_error *error)
{
    const plan *reading = work->shop->reading;
    for (output_id id = 0; id < COUNT_OF(work->pictures); id++) {
        if (!reading->gives[id])
            continue;
        const navpack_tensor form = picture_form(reading, id, (int64_t)work->row_count);
        const int64_t usual = MIN(reading->options.batch_size, (int64_t)reading->split->samples);
        work->pictures[id] = batch_add(work->batch, work->shop->slabs, &form, usual, 0);
        if (!work->pictures[id])
            return FAIL_MEMORY(error);
    }
    return NAVPACK_OK;
}

static navpack_status draw_map(const assembly *work, size_t row, thread_scratch *scratch,
                               navpack_error *error)
{
    const plan *reading = work->shop->reading;
    const navpack_reader_options *options = &reading->options;
    image map = map_file_shape(reading->pack);
    uint8_t *out =
        work->pictures[OUTPUT_IMAGE] + row * image_bytes(&map) * dtype_size(options->image_dtype);

    /* Where the batch holds what the file holds, the kernel's copy is the only one. */
    const bool as_stored = options->image_dtype == NAVPACK_UINT8 && !options->channels_first;
    buffer_clear(&scratch->pixels);
    map.pixels = as_stored ? out : buffer_extend(&scratch->pixels, image_bytes(&map));
    if (!map.pixels)
        return FAIL_MEMORY(error);
    const digest *name = work->rows[row].cells[FIELD_MAP].data;
    TRY(map_file_read(reading->pack, work->shop->ledger, *name, &scratch->map, map.pixels, error));
    if (!as_stored)
        pixels_convert(&reading->kernels, out, options->image_dtype, options->channels_first, &map);
    return NAVPACK_OK;
}

navpack_status pictures_draw(const assembly *work, size_t row, thread_scratch *scratch,
                             navpack_error *error)
{
    const plan *reading = work->shop->reading;
    const span runs = work->rows[row].cells[FIELD_MASK_RUNS];
    const int size = reading->pack->mask.size, patch = reading->options.patch_size;
    const size_t pixels = (size_t)size * (size_t)size;
    if (reading->gives[OUTPUT_PATH_STATE])
        mask_runs_expand(runs, size, work->pictures[OUTPUT_PATH_STATE] + row * pixels);
    if (reading->gives[OUTPUT_PATH_PATCHES])
        mask_runs_patches(runs, size, patch,
                          work->pictures[OUTPUT_PATH_PATCHES] +
                              row * (pixels / (size_t)(patch * patch)));
    return reading->gives[OUTPUT_IMAGE] ? draw_map(work, row, scratch, error) : NAVPACK_OK;
}
