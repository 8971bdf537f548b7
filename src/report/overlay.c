#include "report/overlay.h"

#include <inttypes.h>

#include "dataset/pack_split.h"
#include "dataset/tile_cache.h"
#include "pack/tile_file.h"
#include "report/paint.h"

/* A close-up magnifies at most MAX_ZOOM times, and shows at least MIN_CLOSE_UP pixels a side. */
enum { MAX_ZOOM = 8, MIN_CLOSE_UP = 48 };

/* A close-up includes every pixel whose predicted strength is at least this. */
enum { LIKELY_STRENGTH = 128 };

/* The state for turning one stored sample into a `drawing`. */
typedef struct sample_loader {
    const pack_settings *settings;
    dataset *samples;
    dataset_cursor *cursor;
    storage_reader files;
    tile_cache *tiles;
    arena *memory;
    view_scratch view;
    span cells[MAX_FIELDS];
    affine to_canvas; /* from the picture's pixels to the canvas's; the identity unless zoomed */
} sample_loader;

typedef struct box {
    point low, high;
} box;

static void extend_box(box *bounds, point added)
{
    *bounds = (box){{MIN(bounds->low.row, added.row), MIN(bounds->low.column, added.column)},
                    {MAX(bounds->high.row, added.row), MAX(bounds->high.column, added.column)}};
}

/* Returns the transform from the picture to the canvas. It zooms in on the path and the prediction
 * if they lie on the canvas and, with a margin, span at most half of it. */
static affine choose_zoom(const sample_loader *loader, const uint8_t *prediction)
{
    const int size = loader->settings->mask.size;
    const span path = loader->cells[FIELD_PATH];
    box route = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 0; i < path.size / sizeof(point); i++)
        extend_box(&route, ((const point *)path.data)[i]);
    for (int row = 0; prediction && row < size; row++) {
        for (int column = 0; column < size; column++) {
            if (*prediction++ >= LIKELY_STRENGTH)
                extend_box(&route, (point){row + 0.5, column + 0.5});
        }
    }
    const double length = MAX(route.high.row - route.low.row, route.high.column - route.low.column);
    const double side = MAX(2 * length + 6 * loader->settings->mask.width,
                            MAX(size / (double)MAX_ZOOM, (double)MIN_CLOSE_UP));
    if (path.size == 0 || 2 * side > size || MIN(route.low.row, route.low.column) < 0 ||
        MAX(route.high.row, route.high.column) > size)
        return affine_scaling(1, 1);
    return (affine){
        {side / size, 0, CLAMP((route.low.row + route.high.row - side) / 2, 0, size - side)},
        {0, side / size, CLAMP((route.low.column + route.high.column - side) / 2, 0, size - side)}};
}

static bool is_zoomed(const sample_loader *loader)
{
    return loader->to_canvas.row[0] < 1;
}

/* Allocates a zeroed image of the canvas's size. */
static navpack_status make_image(sample_loader *loader, int channels, image *out,
                                 navpack_error *error)
{
    *out = (image){loader->settings->mask.size, loader->settings->mask.size, channels, NULL};
    out->pixels = arena_zeroed(loader->memory, image_bytes(out), 1);
    return out->pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Returns the transform from the picture to a layer, or to the map at its original size. */
static affine picture_to_raster(const sample_loader *loader, const image *raster)
{
    return map_fit_to_raster(&loader->to_canvas, loader->cells[FIELD_MAP_CORNER], raster,
                             loader->settings->mask.size);
}

static navpack_status load_first_layer(sample_loader *loader, drawing *out, navpack_error *error)
{
    const layer_form *form = loader->samples->schema->layers;
    const tile_source source =
        tile_source_of(loader->tiles, loader->samples->storage, &loader->files,
                       tiled_layer(form, loader->cells[FIELD_LAYERS].data));
    const affine to_source = picture_to_raster(loader, &source.base.shape);
    image values;
    TRY(make_image(loader, layer_pixel_bytes(form), &values, error));
    out->layer = values.pixels;
    out->layer_dtype = form->dtype;
    out->layer_depth = MAX(form->depth, 1);
    return view_nearest(&source.base, &to_source, &values, &loader->view, error);
}

/* A close-up reads the map at its original size if the pack has that, since it shows more detail.
 */
static navpack_status load_map(sample_loader *loader, drawing *out, navpack_error *error)
{
    const pixel_kernels kernels = pixels_kernels(cpu_best_level());
    image whole, shown;
    TRY(make_image(loader, loader->settings->channels, &shown, error));
    out->map = shown.pixels;
    out->map_channels = shown.channels;
    if (is_zoomed(loader) && loader->cells[FIELD_TILES].size > 0) {
        const tile_source source =
            tile_source_of(loader->tiles, loader->samples->storage, &loader->files,
                           tiled_map(loader->settings, loader->cells[FIELD_TILES].data));
        const affine to_source = picture_to_raster(loader, &source.base.shape);
        return view_blend(&kernels, &source.base, &to_source, false, &shown, &loader->view, error);
    }
    TRY(make_image(loader, shown.channels, &whole, error));
    const storage *from = loader->samples->storage;
    TRY(from->read_map(from, &loader->files, *(const digest *)loader->cells[FIELD_MAP].data, NULL,
                       (pixel_target){whole.pixels, NULL}, error));
    const view_source source = view_source_in_memory(&whole);
    return view_blend(&kernels, &source, &loader->to_canvas, false, &shown, &loader->view, error);
}

/* Replaces `*plane`, which has one byte for each pixel of the canvas, with its close-up. Does
 * nothing if `*plane` is NULL. */
static navpack_status zoom_plane(sample_loader *loader, const uint8_t **plane, navpack_error *error)
{
    image shown;
    if (!*plane)
        return NAVPACK_OK;
    TRY(make_image(loader, 1, &shown, error));
    const view_source source =
        view_source_in_memory(&(image){shown.width, shown.height, 1, (uint8_t *)*plane});
    *plane = shown.pixels;
    return view_nearest(&source, &loader->to_canvas, &shown, &loader->view, error);
}

/* Returns the centre of the pixel in a ROLE_PIXEL cell, or NaN if the cell is empty. */
static point pixel_centre(span cell)
{
    const int64_t *pixel = cell.data;
    return cell.size ? (point){(double)pixel[0] + 0.5, (double)pixel[1] + 0.5} : (point){NAN, NAN};
}

/* Sets the mask, start, goal and heading. A close-up magnifies the mask and the prediction, and
 * also shows the exact path, because the mask is too coarse at that scale. */
static navpack_status load_route(sample_loader *loader, drawing *out, navpack_error *error)
{
    const span *cells = loader->cells;
    point *path = (point *)cells[FIELD_PATH].data;
    const size_t points = cells[FIELD_PATH].size / sizeof *path;
    image mask;
    TRY(make_image(loader, 1, &mask, error));
    mask_runs_expand(cells[FIELD_MASK_RUNS], mask.width, (orientation){0}, mask.pixels);
    out->mask = mask.pixels;
    out->start = pixel_centre(cells[FIELD_START]);
    out->goal = pixel_centre(points ? cells[FIELD_GOAL] : (span){0});
    out->heading = *(const float *)cells[FIELD_HEADING].data;
    if (!is_zoomed(loader))
        return NAVPACK_OK;

    const affine to_picture = affine_inverse(&loader->to_canvas);
    for (size_t i = 0; i < points; i++)
        path[i] = affine_apply(&to_picture, path[i].row, path[i].column);
    out->path = cells[FIELD_PATH];
    out->start = path[0];
    out->goal = path[points - 1];
    TRY(zoom_plane(loader, &out->mask, error));
    return zoom_plane(loader, &out->prediction, error);
}

static navpack_status load_and_paint(sample_loader *loader, const overlay_request *request,
                                     overlay *out, navpack_error *error)
{
    bool wanted[MAX_FIELDS] = {false};
    memset(wanted, true, STANDARD_FIELDS);
    if (!(loader->cursor = dataset_new_cursor(loader->samples)) ||
        !(loader->tiles = tile_cache_new((cache_budget){0})))
        return FAIL_MEMORY(error);
    TRY(dataset_read_sample(loader->cursor, request->sample, wanted, loader->memory, loader->cells,
                            error));
    out->id = loader->cells[FIELD_ID].data;
    out->instruction = loader->cells[FIELD_INSTRUCTION].data;

    loader->to_canvas = choose_zoom(loader, request->prediction);
    drawing sample = {.size = loader->settings->mask.size, .prediction = request->prediction};
    if (loader->cells[FIELD_MAP].size > 0)
        TRY(load_map(loader, &sample, error));
    else if (loader->cells[FIELD_LAYERS].size > 0)
        TRY(load_first_layer(loader, &sample, error));
    TRY(load_route(loader, &sample, error));
    return paint_sample(&sample, request->max_size, &out->png, error);
}

navpack_status overlay_make(const manifest *pack, const overlay_request *request, overlay *out,
                            navpack_error *error)
{
    if (request->sample >= request->split->samples)
        return FAIL_USAGE(
            error, "%s: there is no sample %" PRIu64 ": the split \"%s\" has %" PRIu64,
            pack->folder, request->sample, request->split->name, request->split->samples);
    sample_loader loader = {.settings = &pack->settings, .memory = &out->memory};
    buffer_clear(&out->png);
    arena_reset(&out->memory);
    TRY(pack_split_over(&loader.samples, pack, request->split->name, error));
    const navpack_status status = load_and_paint(&loader, request, out, error);
    storage_reader_free(&loader.files);
    dataset_free_cursor(loader.cursor);
    dataset_close(loader.samples);
    tile_cache_free(loader.tiles);
    view_scratch_free(&loader.view);
    return status;
}

void overlay_free(overlay *picture)
{
    buffer_free(&picture->png);
    arena_free(&picture->memory);
}
