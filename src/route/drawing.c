#include "route/drawing.h"

#include <math.h>

enum { RGB = 3, GROUND = 245 };

/* A scan whose heights span less, in metres, is one floor, and takes only some of the colours. */
#define MIN_RISE 6.0

typedef struct pen {
    const nav_graph *net;
    const drawing_style *style;
    map_bounds edges;
    double lowest, rise;
    const image *map;
} pen;

map_bounds drawing_bounds(const nav_graph *net, int64_t scan, const drawing_style *style)
{
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t axis = 0; axis < 2; axis++) {
        for (int64_t node = net->scan_starts[scan]; node < net->scan_starts[scan + 1]; node++) {
            low[axis] = MIN(low[axis], net->points[node][axis]);
            high[axis] = MAX(high[axis], net->points[node][axis]);
        }
        /* Whole metres, so that the scale is exact. */
        low[axis] = floor(low[axis] - style->margin);
        high[axis] = ceil(high[axis] + style->margin);
    }
    return style->runs_upward ? (map_bounds){low[0], high[1], high[0], low[1]}
                              : (map_bounds){low[0], low[1], high[0], high[1]};
}

static point pixel_of(const pen *with, int64_t node)
{
    const double *at = with->net->points[node], scale = with->style->pixels_per_metre;
    return (point){fabs(at[1] - with->edges.top) * scale, (at[0] - with->edges.left) * scale};
}

/* From blue at the bottom, through green, to orange: apart from the colours of a route's marks. */
static void colour_at(const pen *with, double height, double out[RGB])
{
    static const double ramp[][RGB] = {{50, 70, 140}, {40, 150, 130}, {235, 150, 30}};
    const double level = 2 * CLAMP((height - with->lowest) / with->rise, 0, 1);
    const size_t below = level >= 1;
    for (size_t c = 0; c < RGB; c++)
        out[c] = ramp[below][c] + (ramp[below + 1][c] - ramp[below][c]) * (level - (double)below);
}

/* A line with round ends and soft edges. Each row visits only the columns near the line. */
static void draw_line(const pen *with, int64_t from, int64_t to, double radius)
{
    const point a = pixel_of(with, from), b = pixel_of(with, to);
    const double down = b.row - a.row, across = b.column - a.column, reach = radius + 1;
    const double squared = MAX(down * down + across * across, 1e-12);
    const double *heights[] = {with->net->positions[from], with->net->positions[to]};
    const int axis = with->style->height_axis;
    const double last_row = with->map->height - 1, last_column = with->map->width - 1;
    for (int row = (int)MAX(MIN(a.row, b.row) - reach, 0);
         row <= MIN(MAX(a.row, b.row) + reach, last_row); row++) {
        const double enters = fabs(down) < 1 ? 0 : CLAMP((row - reach - a.row) / down, 0, 1);
        const double leaves = fabs(down) < 1 ? 1 : CLAMP((row + 1 + reach - a.row) / down, 0, 1);
        const double left = a.column + MIN(enters * across, leaves * across) - reach;
        const double right = a.column + MAX(enters * across, leaves * across) + reach;
        for (int column = (int)MAX(left, 0); column <= MIN(right, last_column); column++) {
            const double y = row + 0.5 - a.row, x = column + 0.5 - a.column;
            const double along = CLAMP((y * down + x * across) / squared, 0, 1);
            const double off[] = {y - along * down, x - along * across};
            const double ink = CLAMP(radius + 0.5 - sqrt(off[0] * off[0] + off[1] * off[1]), 0, 1);
            uint8_t *pixel =
                with->map->pixels + ((size_t)row * (size_t)with->map->width + (size_t)column) * RGB;
            double colour[RGB];
            colour_at(with, heights[0][axis] + (heights[1][axis] - heights[0][axis]) * along,
                      colour);
            for (size_t c = 0; c < RGB; c++)
                pixel[c] = (uint8_t)(pixel[c] + (colour[c] - pixel[c]) * ink + 0.5);
        }
    }
}

navpack_status drawing_make(const nav_graph *net, int64_t scan, const drawing_style *style,
                            buffer *memory, image *out, navpack_error *error)
{
    pen with = {net, style, drawing_bounds(net, scan, style), INFINITY, MIN_RISE, out};
    const double width = (with.edges.right - with.edges.left) * style->pixels_per_metre;
    const double height = fabs(with.edges.bottom - with.edges.top) * style->pixels_per_metre;
    TRY(image_check_size((size_t)width, (size_t)height, error));
    *out = (image){(int)width, (int)height, RGB, NULL};
    buffer_clear(memory);
    if (!(out->pixels = buffer_extend(memory, image_bytes(out))))
        return FAIL_MEMORY(error);
    memset(out->pixels, GROUND, image_bytes(out));

    const int64_t first = net->scan_starts[scan], end = net->scan_starts[scan + 1];
    for (int64_t node = first; node < end; node++)
        with.lowest = MIN(with.lowest, net->positions[node][style->height_axis]);
    for (int64_t node = first; node < end; node++)
        with.rise = MAX(with.rise, net->positions[node][style->height_axis] - with.lowest);
    const adjacency *next = &net->next[EITHER_WAY];
    const double radius = style->link_width * style->pixels_per_metre / 2;
    for (int64_t node = first; node < end; node++) {
        for (size_t i = next->starts[node]; i < next->starts[node + 1]; i++) {
            if (next->nodes[i] > node)
                draw_line(&with, node, next->nodes[i], radius);
        }
    }
    for (int64_t node = first; node < end; node++)
        draw_line(&with, node, node, style->node_width * style->pixels_per_metre / 2);
    return NAVPACK_OK;
}
