/* A batch's large tensors: maps, masks and patches. */
#include "base/dtype.h"
#include "reader/assembly.h"

static navpack_tensor picture_form(const plan *reading, output_id id, int64_t rows)
{
    const navpack_reader_options *options = &reading->options;
    const int64_t size = reading->mask.size, channels = reading->pack->channels;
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

/* Room for picture number 0 or 1. In a huge page they spread evenly over the cache. */
static uint8_t *scratch_pixels(const workshop *shop, thread_scratch *scratch, size_t number)
{
    const image shape = map_file_shape(shop->reading->pack);
    const size_t stride = ROUND_UP(image_bytes(&shape) + PIXELS_SLACK, 4 * KIB);
    if (!scratch->pixels)
        scratch->pixels = slab_take(shop->slabs, 2 * stride);
    return scratch->pixels ? (uint8_t *)scratch->pixels->data + number * stride : NULL;
}

static navpack_status load_map(const workshop *shop, const batch_row *row, thread_scratch *scratch,
                               const image *map, navpack_error *error)
{
    if (row->pixels) {
        memcpy(map->pixels, row->pixels, image_bytes(map));
        return NAVPACK_OK;
    }
    const digest *name = row->cells[FIELD_MAP].data;
    return map_file_read(shop->reading->pack, shop->ledger, *name, &scratch->map, map->pixels,
                         error);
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
static navpack_status draw_map(const workshop *shop, const batch_row *row, thread_scratch *scratch,
                               uint8_t *out, navpack_error *error)
{
    const plan *reading = shop->reading;
    const navpack_reader_options *options = &reading->options;
    const bool converts = options->image_dtype != NAVPACK_UINT8 || options->channels_first;
    const bool turns = !symmetry_is_identity(row->change), shrinks = reading->divisor > 1;
    image map = map_file_shape(reading->pack);
    map.pixels =
        converts || turns || shrinks || reading->stages ? scratch_pixels(shop, scratch, 0) : out;
    TRY(map.pixels ? load_map(shop, row, scratch, &map, error) : FAIL_MEMORY(error));
    if (shrinks)
        TRY(shrink_map(&map, reading->divisor, &scratch->sums, error));
    if (turns) {
        uint8_t *turned = converts ? scratch_pixels(shop, scratch, 1) : out;
        if (!turned)
            return FAIL_MEMORY(error);
        pixels_orient(&reading->kernels, turned, &map, row->change);
        map.pixels = turned;
    }
    if (map.pixels != out)
        pixels_convert(&reading->kernels, out, options->image_dtype, options->channels_first, &map);
    return NAVPACK_OK;
}

static void draw_mask(const plan *reading, const batch_row *row, uint8_t *out)
{
    const size_t pixels = (size_t)reading->mask.size * (size_t)reading->mask.size;
    if (reading->stages)
        reading->kernels.clear_out(out, pixels);
    else
        memset(out, 0, pixels);
    mask_runs_expand(row->cells[FIELD_MASK_RUNS], reading->mask.size, row->change, out);
}

navpack_status pictures_draw(const assembly *work, size_t number, thread_scratch *scratch,
                             navpack_error *error)
{
    const plan *reading = work->shop->reading;
    const batch_row *row = &work->rows[number];
    const span runs = row->cells[FIELD_MASK_RUNS];
    const int size = reading->mask.size, patch = reading->options.patch_size;
    const size_t pixels = (size_t)size * (size_t)size;
    if (reading->gives[OUTPUT_PATH_STATE])
        draw_mask(reading, row, work->pictures[OUTPUT_PATH_STATE] + number * pixels);
    if (reading->gives[OUTPUT_PATH_PATCHES])
        mask_runs_patches(runs, size, patch, row->change,
                          work->pictures[OUTPUT_PATH_PATCHES] +
                              number * (pixels / (size_t)(patch * patch)));
    if (!reading->gives[OUTPUT_IMAGE])
        return NAVPACK_OK;
    const size_t bytes =
        pixels * (size_t)reading->pack->channels * dtype_size(reading->options.image_dtype);
    return draw_map(work->shop, row, scratch, work->pictures[OUTPUT_IMAGE] + number * bytes, error);
}
