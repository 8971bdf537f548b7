#include "report/overlay.h"

#include <inttypes.h>
#include <math.h>

#include "codec/png_libpng.h"
#include "pack/cursor.h"
#include "pack/map_file.h"
#include "raster/fit.h"

enum { RGB = 3, BLANK_GREY = 240, OPAQUE = 255, TINT = 130, MARKER_DIVISOR = 56 };

/* These stay apart for colour-blind eyes too. */
static const uint8_t path_colour[RGB] = {230, 30, 110}, prediction_colour[RGB] = {0, 110, 255},
                     start_colour[RGB] = {255, 215, 0}, outline_colour[RGB] = {20, 20, 20};

typedef struct painter {
    const manifest *pack;
    cursor at;
    map_scratch map;
    fit_scratch fitting;
    image canvas;
} painter;

static void blend(const image *canvas, size_t pixel, const uint8_t colour[RGB], int strength)
{
    uint8_t *at = canvas->pixels + pixel * RGB;
    for (size_t c = 0; c < RGB; c++)
        at[c] = (uint8_t)((at[c] * (OPAQUE - strength) + colour[c] * strength) / OPAQUE);
}

static navpack_status paint_map(painter *brush, span name, arena *memory, navpack_error *error)
{
    image map = settings_map_shape(&brush->pack->settings);
    map.pixels = arena_alloc(memory, image_bytes(&map), 1);
    brush->canvas = (image){map.width, map.height, RGB, NULL};
    brush->canvas.pixels = arena_alloc(memory, image_bytes(&brush->canvas), 1);
    if (!map.pixels || !brush->canvas.pixels)
        return FAIL_MEMORY(error);
    if (name.size > 0)
        TRY(map_file_read(brush->pack, NULL, *(const digest *)name.data, &brush->map, map.pixels,
                          error));
    else
        memset(map.pixels, BLANK_GREY, image_bytes(&map));
    image_convert_channels(brush->canvas.pixels, RGB, map.pixels, map.channels,
                           image_bytes(&brush->canvas) / RGB);
    return NAVPACK_OK;
}

/* The inside is tinted, so that the map shows through, and the edge is solid. */
static void paint_mask(const image *canvas, const uint8_t *mask)
{
    const size_t size = (size_t)canvas->width;
    for (size_t row = 0, at = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++, at++) {
            const bool inner = row > 0 && column > 0 && row + 1 < size && column + 1 < size &&
                               mask[at - 1] && mask[at + 1] && mask[at - size] && mask[at + size];
            if (mask[at])
                blend(canvas, at, path_colour, inner ? TINT : OPAQUE);
        }
    }
}

static void paint_start(const image *canvas, const int64_t start[2])
{
    const int size = canvas->width;
    const double radius = MAX(size / MARKER_DIVISOR, 2);
    for (int at = 0; at < size * size; at++) {
        const int row = at / size, column = at % size;
        const double distance = hypot(row - (double)start[0], column - (double)start[1]);
        if (distance <= radius)
            blend(canvas, (size_t)at, distance > 0.72 * radius ? outline_colour : start_colour,
                  OPAQUE);
    }
}

static navpack_status paint(painter *brush, const overlay_request *request, overlay *out,
                            navpack_error *error)
{
    const int size = brush->pack->settings.mask.size;
    span cells[MOST_FIELDS];
    TRY(cursor_seek(&brush->at, request->split, request->sample, error));
    TRY(cursor_cells(&brush->at, &out->memory, cells, error));
    out->id = cells[FIELD_ID].data;
    out->instruction = cells[FIELD_INSTRUCTION].data;

    uint8_t *mask = arena_zeroed(&out->memory, (size_t)size, (size_t)size);
    TRY(mask ? paint_map(brush, cells[FIELD_MAP], &out->memory, error) : FAIL_MEMORY(error));
    mask_runs_expand(cells[FIELD_MASK_RUNS], size, (orientation){0}, mask);
    paint_mask(&brush->canvas, mask);
    for (size_t at = 0; request->prediction && at < (size_t)size * (size_t)size; at++)
        blend(&brush->canvas, at, prediction_colour, request->prediction[at] * TINT / OPAQUE);
    if (cells[FIELD_START].size > 0)
        paint_start(&brush->canvas, cells[FIELD_START].data);

    const int side = request->largest ? MIN(size, request->largest) : size;
    image shown = {side, side, RGB, NULL};
    TRY(fit_pixels(&brush->canvas, &brush->fitting, &shown, error));
    return png_file_encode(&shown, &out->png, error);
}

navpack_status overlay_make(const manifest *pack, const overlay_request *request, overlay *out,
                            navpack_error *error)
{
    if (request->sample >= request->split->samples)
        return FAIL_USAGE(
            error, "%s: there is no sample %" PRIu64 ": the split \"%s\" has %" PRIu64,
            pack->folder, request->sample, request->split->name, request->split->samples);
    painter brush = {.pack = pack};
    buffer_clear(&out->png);
    arena_reset(&out->memory);
    navpack_status status = cursor_open(&brush.at, pack, error);
    if (status == NAVPACK_OK)
        status = paint(&brush, request, out, error);
    cursor_close(&brush.at);
    map_scratch_free(&brush.map);
    fit_scratch_free(&brush.fitting);
    return status;
}

void overlay_free(overlay *picture)
{
    buffer_free(&picture->png);
    arena_free(&picture->memory);
}
