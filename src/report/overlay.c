#include "report/overlay.h"

#include <inttypes.h>

#include "codec/png_libpng.h"
#include "dataset/pack_split.h"
#include "dataset/tile_cache.h"
#include "pack/tile_file.h"
#include "raster/fit.h"
#include "report/paint.h"

/* A frame's side is at least this part of the canvas's, and this many pixels of it. */
enum { CLOSEST_DIVISOR = 8, SMALLEST_FRAME = 48, LIKELY = 128 };

typedef struct painter {
    const pack_settings *settings;
    dataset *samples;
    dataset_cursor *at;
    tile_cache *tiles;
    arena *memory;
    view_scratch view;
    fit_scratch fitting;
    span cells[MAX_FIELDS];
    affine frame; /* from the picture's pixels to the canvas's */
    image canvas;
} painter;

typedef struct box {
    point low, high;
} box;

static void include(box *all, point at)
{
    *all = (box){{MIN(all->low.row, at.row), MIN(all->low.column, at.column)},
                 {MAX(all->high.row, at.row), MAX(all->high.column, at.column)}};
}

/* Closes in on a route, and on what is predicted of it, that would be too small to see. */
static affine choose_frame(const painter *brush, const uint8_t *prediction)
{
    const int size = brush->settings->mask.size;
    const span path = brush->cells[FIELD_PATH];
    box all = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 0; i < path.size / sizeof(point); i++)
        include(&all, ((const point *)path.data)[i]);
    for (int row = 0; prediction && row < size; row++) {
        for (int column = 0; column < size; column++) {
            if (*prediction++ >= LIKELY)
                include(&all, (point){row + 0.5, column + 0.5});
        }
    }
    const double length = MAX(all.high.row - all.low.row, all.high.column - all.low.column);
    const double side = MAX(2 * length + 6 * brush->settings->mask.width,
                            MAX(size / (double)CLOSEST_DIVISOR, (double)SMALLEST_FRAME));
    if (path.size == 0 || 2 * side > size || MIN(all.low.row, all.low.column) < 0 ||
        MAX(all.high.row, all.high.column) > size)
        return affine_scaling(1, 1);
    return (affine){
        {side / size, 0, CLAMP((all.low.row + all.high.row - side) / 2, 0, size - side)},
        {0, side / size, CLAMP((all.low.column + all.high.column - side) / 2, 0, size - side)}};
}

static bool is_framed(const painter *brush)
{
    return brush->frame.row[0] < 1;
}

static navpack_status make_image(painter *brush, int channels, image *out, navpack_error *error)
{
    *out = (image){brush->settings->mask.size, brush->settings->mask.size, channels, NULL};
    out->pixels = arena_zeroed(brush->memory, image_bytes(out), 1);
    return out->pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

static affine frame_on(const painter *brush, const image *raster)
{
    return map_fit_to_raster(&brush->frame, brush->cells[FIELD_MAP_CORNER], raster,
                             brush->settings->mask.size);
}

static navpack_status paint_first_layer(painter *brush, navpack_error *error)
{
    const layer_form *form = brush->samples->schema->layers;
    const tile_source source =
        tile_source_of(brush->tiles, brush->at, tiled_layer(form, brush->cells[FIELD_LAYERS].data));
    const affine to_source = frame_on(brush, &source.base.shape);
    image values;
    TRY(make_image(brush, layer_pixel_bytes(form), &values, error));
    TRY(view_nearest(&source.base, &to_source, &values, &brush->view, error));
    paint_layer(&brush->canvas, &values, form->dtype);
    return NAVPACK_OK;
}

static navpack_status paint_map(painter *brush, uint64_t sample, navpack_error *error)
{
    const pixel_kernels kernels = pixels_kernels(cpu_best_level());
    image whole, shown;
    TRY(make_image(brush, brush->settings->channels, &shown, error));
    if (is_framed(brush) && brush->cells[FIELD_TILES].size > 0) {
        const tile_source source = tile_source_of(
            brush->tiles, brush->at, tiled_map(brush->settings, brush->cells[FIELD_TILES].data));
        const affine to_source = frame_on(brush, &source.base.shape);
        TRY(view_blend(&kernels, &source.base, &to_source, &shown, &brush->view, error));
    } else {
        TRY(make_image(brush, shown.channels, &whole, error));
        TRY(dataset_read_map(brush->at, sample, (pixel_target){whole.pixels, NULL}, error));
        const view_source source = view_source_in_memory(&whole);
        TRY(view_blend(&kernels, &source, &brush->frame, &shown, &brush->view, error));
    }
    image_convert_channels(brush->canvas.pixels, RGB, shown.pixels, shown.channels,
                           image_bytes(&brush->canvas) / RGB);
    return NAVPACK_OK;
}

/* Replaces a byte for each pixel of the canvas with one for each of the picture. Accepts NULL. */
static navpack_status frame_bytes(painter *brush, const uint8_t **bytes, navpack_error *error)
{
    image shown;
    if (!*bytes)
        return NAVPACK_OK;
    TRY(make_image(brush, 1, &shown, error));
    const view_source source =
        view_source_in_memory(&(image){shown.width, shown.height, 1, (uint8_t *)*bytes});
    *bytes = shown.pixels;
    return view_nearest(&source, &brush->frame, &shown, &brush->view, error);
}

static point middle_of(span pixel)
{
    const int64_t *at = pixel.data;
    return pixel.size ? (point){(double)at[0] + 0.5, (double)at[1] + 0.5} : (point){NAN, NAN};
}

static navpack_status paint_route(painter *brush, const uint8_t *prediction, navpack_error *error)
{
    const span *cells = brush->cells;
    point *path = (point *)cells[FIELD_PATH].data;
    const size_t points = cells[FIELD_PATH].size / sizeof *path;
    image mask;
    TRY(make_image(brush, 1, &mask, error));
    mask_runs_expand(cells[FIELD_MASK_RUNS], mask.width, (orientation){0}, mask.pixels);
    marks route = {mask.pixels, prediction, .start = middle_of(cells[FIELD_START]),
                   .goal = middle_of(points ? cells[FIELD_GOAL] : (span){0}),
                   .heading = *(const float *)cells[FIELD_HEADING].data};
    if (is_framed(brush)) {
        const affine to_picture = affine_inverse(&brush->frame);
        for (point *at = path; at < path + points; at++)
            *at = affine_apply(&to_picture, at->row, at->column);
        route.path = cells[FIELD_PATH];
        route.start = path[0];
        route.goal = path[points - 1];
        TRY(frame_bytes(brush, &route.mask, error));
        TRY(frame_bytes(brush, &route.prediction, error));
    }
    paint_marks(&brush->canvas, &route);
    return NAVPACK_OK;
}

static navpack_status paint(painter *brush, const overlay_request *request, overlay *out,
                            navpack_error *error)
{
    bool wanted[MAX_FIELDS] = {false};
    memset(wanted, true, STANDARD_FIELDS);
    if (!(brush->at = dataset_new_cursor(brush->samples)) || !(brush->tiles = tile_cache_new(0)))
        return FAIL_MEMORY(error);
    TRY(dataset_read_sample(brush->at, request->sample, wanted, brush->memory, brush->cells,
                            error));
    out->id = brush->cells[FIELD_ID].data;
    out->instruction = brush->cells[FIELD_INSTRUCTION].data;

    brush->frame = choose_frame(brush, request->prediction);
    TRY(make_image(brush, RGB, &brush->canvas, error));
    paint_blank(&brush->canvas);
    if (brush->cells[FIELD_MAP].size > 0)
        TRY(paint_map(brush, request->sample, error));
    else if (brush->cells[FIELD_LAYERS].size > 0)
        TRY(paint_first_layer(brush, error));
    TRY(paint_route(brush, request->prediction, error));

    const int size = brush->canvas.width;
    image shown;
    TRY(fit_canvas(&brush->canvas, FIT_STRETCH,
                   request->largest ? MIN(size, request->largest) : size, &brush->fitting, &shown,
                   error));
    return png_file_encode(&shown, &out->png, error);
}

navpack_status overlay_make(const manifest *pack, const overlay_request *request, overlay *out,
                            navpack_error *error)
{
    if (request->sample >= request->split->samples)
        return FAIL_USAGE(
            error, "%s: there is no sample %" PRIu64 ": the split \"%s\" has %" PRIu64,
            pack->folder, request->sample, request->split->name, request->split->samples);
    painter brush = {.settings = &pack->settings, .memory = &out->memory};
    buffer_clear(&out->png);
    arena_reset(&out->memory);
    TRY(pack_split_over(&brush.samples, pack, request->split->name, error));
    const navpack_status status = paint(&brush, request, out, error);
    dataset_free_cursor(brush.at);
    dataset_close(brush.samples);
    tile_cache_free(brush.tiles);
    view_scratch_free(&brush.view);
    fit_scratch_free(&brush.fitting);
    return status;
}

void overlay_free(overlay *picture)
{
    buffer_free(&picture->png);
    arena_free(&picture->memory);
}
