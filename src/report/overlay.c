#include "report/overlay.h"

#include <inttypes.h>

#include "dataset/pack_split.h"
#include "dataset/tile_cache.h"
#include "pack/tile_file.h"
#include "report/paint.h"
#include "route/drawing.h"

/* A close-up magnifies at most MAX_ZOOM times, and shows at least MIN_CLOSE_UP pixels a side. */
enum { MAX_ZOOM = 8, MIN_CLOSE_UP = 48 };

/* A picture of lines, without a mask, has at least LINE_PICTURE_PIXELS a side. It shows at least
 * MIN_MAP_PIXELS of a map at its own size, and at least so many metres of a graph. */
enum {
    LINE_PICTURE_PIXELS = 384,
    MIN_MAP_PIXELS = 240,
    MIN_INDOOR_METRES = 12,
    MIN_STREET_METRES = 200
};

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
    const nav_graph *graph; /* set only if the graph is drawn in place of a map */
    bool as_lines;          /* routes are drawn as lines, and the mask is left out */
    int size;               /* the picture's side */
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

static void extend_box_by_path(box *bounds, span path)
{
    for (size_t i = 0; i < path.size / sizeof(point); i++)
        extend_box(bounds, ((const point *)path.data)[i]);
}

/* Returns the centre of the pixel in a ROLE_PIXEL cell, or NaN if the cell is empty. */
static point pixel_centre(span cell)
{
    const int64_t *pixel = cell.data;
    return cell.size ? (point){(double)pixel[0] + 0.5, (double)pixel[1] + 0.5} : (point){NAN, NAN};
}

/* Returns the sample's exact start if the pack has that. */
static point start_of(const span *cells)
{
    const span exact = cells[cells[FIELD_PATH].size ? FIELD_PATH : FIELD_START_POINT];
    return exact.size ? *(const point *)exact.data : pixel_centre(cells[FIELD_START]);
}

/* The side of the smallest view that still shows a route's surroundings, in the canvas's pixels. */
static double smallest_view(const sample_loader *loader)
{
    const double size = loader->settings->mask.size;
    const affine *to_pixels = loader->cells[FIELD_TRANSFORM].data;
    const tile_file_ref *map = loader->cells[FIELD_TILES].data;
    if (loader->cells[FIELD_MAP].size == 0 && loader->cells[FIELD_WORLD].size > 0)
        return (loader->graph && loader->graph->counts_hops ? MIN_STREET_METRES
                                                            : MIN_INDOOR_METRES) *
               fabs(to_pixels->column[0]);
    if (loader->cells[FIELD_TILES].size > 0)
        return size * MIN((double)MIN_MAP_PIXELS / (double)MAX(map->width, map->height), 1);
    return MIN(size, MAX(size / (double)MAX_ZOOM, 2 * (double)MIN_CLOSE_UP));
}

/* Returns the position of a view's edge along one axis. The view is centred on the routes, and is
 * then moved onto the map, which ends at `map_end`, as far as that keeps the routes in sight. */
static double view_edge(double low, double high, double side, double map_end)
{
    const double centred = (low + high - side) / 2, slack = (side - (high - low)) / 2 - side / 16;
    const double on_map = side < map_end ? CLAMP(centred, 0, map_end - side) : (map_end - side) / 2;
    return CLAMP(on_map, centred - slack, centred + slack);
}

/* Returns the transform from a picture of lines to the canvas. The picture holds both routes, even
 * where they leave the map. */
static affine frame_routes(const sample_loader *loader, span predicted)
{
    const double size = loader->settings->mask.size;
    const span corner = loader->cells[FIELD_MAP_CORNER];
    const point end = corner.size ? *(const point *)corner.data : (point){size, size};
    box routes = {start_of(loader->cells), start_of(loader->cells)};
    extend_box_by_path(&routes, loader->cells[FIELD_PATH]);
    extend_box_by_path(&routes, predicted);
    const double length =
        MAX(routes.high.row - routes.low.row, routes.high.column - routes.low.column);
    const double side = MAX(1.25 * length, smallest_view(loader)), scale = side / loader->size;
    return (affine){{scale, 0, view_edge(routes.low.row, routes.high.row, side, end.row)},
                    {0, scale, view_edge(routes.low.column, routes.high.column, side, end.column)}};
}

/* The same for a picture of the mask. It zooms in on the path and the prediction
 * if they lie on the canvas and, with a margin, span at most half of it. */
static affine choose_zoom(const sample_loader *loader, const uint8_t *prediction)
{
    const int size = loader->settings->mask.size;
    const span path = loader->cells[FIELD_PATH];
    box route = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    extend_box_by_path(&route, path);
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
    return loader->as_lines || loader->to_canvas.row[0] < 1;
}

/* Allocates a zeroed image of the picture's size. */
static navpack_status make_image(sample_loader *loader, int channels, image *out,
                                 navpack_error *error)
{
    *out = (image){loader->size, loader->size, channels, NULL};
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
    image whole = settings_map_shape(loader->settings), shown;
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
    if (!(whole.pixels = arena_alloc(loader->memory, image_bytes(&whole), 1)))
        return FAIL_MEMORY(error);
    const storage *from = loader->samples->storage;
    TRY(from->read_map(from, &loader->files, *(const digest *)loader->cells[FIELD_MAP].data, NULL,
                       (pixel_target){whole.pixels, NULL}, error));
    const view_source source = view_source_in_memory(&whole);
    return view_blend(&kernels, &source, &loader->to_canvas, false, &shown, &loader->view, error);
}

/* Draws the part of the sample's scan that the picture shows. */
static navpack_status draw_graph(sample_loader *loader, drawing *out, navpack_error *error)
{
    const span nodes = loader->cells[FIELD_NODES];
    /* VLN-CE's routes have no nodes. Its first tag names the scan, and its y is the height. */
    const int64_t scan = nodes.size
                             ? graph_scan_of(loader->graph, *(const int64_t *)nodes.data)
                             : graph_find_scan(loader->graph, loader->cells[FIELD_TAGS].data);
    if (scan < 0)
        return NAVPACK_OK;
    const affine to_units = affine_inverse(loader->cells[FIELD_TRANSFORM].data);
    const affine view = affine_then(&loader->to_canvas, &to_units);
    const point near = affine_apply(&view, 0, 0),
                far = affine_apply(&view, loader->size, loader->size);
    /* With one pixel for each metre, the widths are in pixels. */
    const drawing_style style = {.pixels_per_metre = 1,
                                 .link_width = 1.5,
                                 .node_width = 4.5,
                                 .height_axis = nodes.size ? 2 : 1};
    image shown;
    TRY(make_image(loader, RGB, &shown, error));
    if (isfinite(near.row + near.column + far.row + far.column) && near.row != far.row &&
        near.column != far.column)
        drawing_paint(loader->graph, scan, &style,
                      (map_bounds){near.row, near.column, far.row, far.column}, &shown);
    out->map = shown.pixels;
    out->map_channels = RGB;
    return NAVPACK_OK;
}

/* Replaces `*plane`, which has one byte for each pixel of the canvas, with its close-up. Does
 * nothing if `*plane` is NULL. */
static navpack_status zoom_plane(sample_loader *loader, const uint8_t **plane, navpack_error *error)
{
    image shown;
    if (!*plane)
        return NAVPACK_OK;
    TRY(make_image(loader, 1, &shown, error));
    const int size = loader->settings->mask.size;
    const view_source source = view_source_in_memory(&(image){size, size, 1, (uint8_t *)*plane});
    *plane = shown.pixels;
    return view_nearest(&source, &loader->to_canvas, &shown, &loader->view, error);
}

/* The points must be the loader's own copies. */
static void move_points(span points, const affine *change)
{
    point *first = (point *)points.data;
    for (size_t i = 0; i < points.size / sizeof *first; i++)
        first[i] = affine_apply(change, first[i].row, first[i].column);
}

/* Sets the mask, start, goal and heading. A close-up magnifies the mask and the prediction, and
 * also shows the exact path, because the mask is too coarse at that scale. */
static navpack_status load_route(sample_loader *loader, drawing *out, navpack_error *error)
{
    const span *cells = loader->cells;
    const size_t points = cells[FIELD_PATH].size / sizeof(point);
    if (!loader->as_lines) {
        image mask;
        TRY(make_image(loader, 1, &mask, error));
        mask_runs_expand(cells[FIELD_MASK_RUNS], mask.width, (orientation){0}, mask.pixels);
        out->mask = mask.pixels;
    }
    out->start = pixel_centre(cells[FIELD_START]);
    out->goal = pixel_centre(points ? cells[FIELD_GOAL] : (span){0});
    out->heading = *(const float *)cells[FIELD_HEADING].data;
    if (!is_zoomed(loader))
        return NAVPACK_OK;

    const affine to_picture = affine_inverse(&loader->to_canvas);
    const point start = start_of(cells);
    out->start = affine_apply(&to_picture, start.row, start.column);
    out->path = cells[FIELD_PATH];
    move_points(out->path, &to_picture);
    move_points(out->predicted_path, &to_picture);
    if (points > 0)
        out->goal = ((const point *)out->path.data)[points - 1];
    TRY(zoom_plane(loader, &out->mask, error));
    return zoom_plane(loader, &out->prediction, error);
}

/* Decides the picture's size and what it shows, and puts the predicted route on the canvas. */
static navpack_status choose_view(sample_loader *loader, const overlay_request *request,
                                  drawing *out, navpack_error *error)
{
    const span route = request->route;
    const manifest *pack = loader->samples->storage->pack;
    if (!(out->predicted_path.data =
              arena_copy(loader->memory, route.size ? route.data : "", route.size)))
        return FAIL_MEMORY(error);
    out->predicted_path.size = route.size;
    move_points(out->predicted_path, loader->cells[FIELD_TRANSFORM].data);
    if (pack->node_count > 0 && loader->cells[FIELD_MAP].size == 0 &&
        loader->cells[FIELD_WORLD].size > 0)
        TRY(dataset_load_graph(loader->samples, &loader->graph, error));

    loader->as_lines = route.size > 0 || schema_lacks_masks(&pack->schema);
    loader->size = out->size =
        MAX(loader->settings->mask.size, loader->as_lines ? LINE_PICTURE_PIXELS : 0);
    loader->to_canvas = loader->as_lines ? frame_routes(loader, out->predicted_path)
                                         : choose_zoom(loader, request->prediction);
    return NAVPACK_OK;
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

    drawing sample = {.prediction = request->prediction};
    TRY(choose_view(loader, request, &sample, error));
    if (loader->cells[FIELD_MAP].size > 0)
        TRY(load_map(loader, &sample, error));
    else if (loader->cells[FIELD_LAYERS].size > 0)
        TRY(load_first_layer(loader, &sample, error));
    else if (loader->graph)
        TRY(draw_graph(loader, &sample, error));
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
    buffer_clear(&out->png);
    arena_reset(&out->memory);
    if (!out->samples || strcmp(out->samples->split, request->split->name) != 0) {
        dataset_close(out->samples);
        TRY(pack_split_over(&out->samples, pack, request->split->name, error));
    }
    sample_loader loader = {
        .settings = &pack->settings, .samples = out->samples, .memory = &out->memory};
    const navpack_status status = load_and_paint(&loader, request, out, error);
    storage_reader_free(&loader.files);
    dataset_free_cursor(loader.cursor);
    tile_cache_free(loader.tiles);
    view_scratch_free(&loader.view);
    return status;
}

void overlay_free(overlay *picture)
{
    buffer_free(&picture->png);
    arena_free(&picture->memory);
    dataset_close(picture->samples);
}
