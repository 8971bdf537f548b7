#include "route/drawing.h"

#include <math.h>

enum { RGB = 3, BACKGROUND_GREY = 245 };

/* The colour ramp spans at least this many metres of height, so that a scan with one floor uses
 * only a small part of it. */
#define MIN_HEIGHT_RANGE 6.0

typedef struct drawing {
    const nav_graph *graph;
    const drawing_style *style;
    map_bounds edges;
    point scale; /* pixels for each metre; negative where the axis runs against the map's */
    double lowest, height_range; /* the colour ramp's lowest height, and the height that it spans */
    const image *map;
} drawing;

map_bounds drawing_bounds(const nav_graph *graph, int64_t scan, const drawing_style *style)
{
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t axis = 0; axis < 2; axis++) {
        for (int64_t node = graph->scan_starts[scan]; node < graph->scan_starts[scan + 1]; node++) {
            low[axis] = MIN(low[axis], graph->points[node][axis]);
            high[axis] = MAX(high[axis], graph->points[node][axis]);
        }
        /* Round to whole metres, so that the scale is exact. */
        low[axis] = floor(low[axis] - style->margin);
        high[axis] = ceil(high[axis] + style->margin);
    }
    return style->runs_upward ? (map_bounds){low[0], high[1], high[0], low[1]}
                              : (map_bounds){low[0], low[1], high[0], high[1]};
}

void drawing_size(const map_bounds *edges, const drawing_style *style, double *width,
                  double *height)
{
    *width = (edges->right - edges->left) * style->pixels_per_metre;
    *height = fabs(edges->bottom - edges->top) * style->pixels_per_metre;
}

static point pixel_of(const drawing *canvas, int64_t node)
{
    const double *position = canvas->graph->points[node];
    return (point){(position[1] - canvas->edges.top) * canvas->scale.row,
                   (position[0] - canvas->edges.left) * canvas->scale.column};
}

/* Computes the colour for a height: blue at the bottom, then green, then orange. These differ from
 * the colours in which a route is drawn over the map. */
static void colour_at(const drawing *canvas, double height, double out[RGB])
{
    static const double ramp[][RGB] = {{50, 70, 140}, {40, 150, 130}, {235, 150, 30}};
    const double level = 2 * CLAMP((height - canvas->lowest) / canvas->height_range, 0, 1);
    const size_t below = level >= 1;
    for (size_t c = 0; c < RGB; c++)
        out[c] = ramp[below][c] + (ramp[below + 1][c] - ramp[below][c]) * (level - (double)below);
}

/* Draws an antialiased line with round ends between two nodes, or a disc if they are the same
 * node. */
static void draw_line(const drawing *canvas, int64_t from, int64_t to, double radius)
{
    const point a = pixel_of(canvas, from), b = pixel_of(canvas, to);
    if (MIN(a.row, b.row) > canvas->map->height + radius ||
        MIN(a.column, b.column) > canvas->map->width + radius)
        return;
    const double down = b.row - a.row, across = b.column - a.column, reach = radius + 1;
    const double length_squared = MAX(down * down + across * across, 1e-12);
    const double *heights[] = {canvas->graph->positions[from], canvas->graph->positions[to]};
    const int axis = canvas->style->height_axis;
    const double last_row = canvas->map->height - 1, last_column = canvas->map->width - 1;
    for (int row = (int)MAX(MIN(a.row, b.row) - reach, 0);
         row <= MIN(MAX(a.row, b.row) + reach, last_row); row++) {
        /* Visit only the columns near the part of the line that is within reach of this row. That
         * part is given as two fractions of the line's length. */
        const double enters = fabs(down) < 1 ? 0 : CLAMP((row - reach - a.row) / down, 0, 1);
        const double leaves = fabs(down) < 1 ? 1 : CLAMP((row + 1 + reach - a.row) / down, 0, 1);
        const double left = a.column + MIN(enters * across, leaves * across) - reach;
        const double right = a.column + MAX(enters * across, leaves * across) + reach;
        for (int column = (int)CLAMP(left, 0, last_column + 1); column <= MIN(right, last_column);
             column++) {
            const double y = row + 0.5 - a.row, x = column + 0.5 - a.column;
            /* Find the nearest point of the line. The pixel's distance from it sets the opacity. */
            const double along = CLAMP((y * down + x * across) / length_squared, 0, 1);
            const double offset[] = {y - along * down, x - along * across};
            const double opacity =
                CLAMP(radius + 0.5 - sqrt(offset[0] * offset[0] + offset[1] * offset[1]), 0, 1);
            uint8_t *pixel = canvas->map->pixels +
                             ((size_t)row * (size_t)canvas->map->width + (size_t)column) * RGB;
            double colour[RGB];
            colour_at(canvas, heights[0][axis] + (heights[1][axis] - heights[0][axis]) * along,
                      colour);
            for (size_t c = 0; c < RGB; c++)
                pixel[c] = (uint8_t)(pixel[c] + (colour[c] - pixel[c]) * opacity + 0.5);
        }
    }
}

void drawing_paint(const nav_graph *graph, int64_t scan, const drawing_style *style,
                   map_bounds edges, const image *out)
{
    const point scale = {out->height / (edges.bottom - edges.top),
                         out->width / (edges.right - edges.left)};
    drawing canvas = {graph, style, edges, scale, INFINITY, MIN_HEIGHT_RANGE, out};
    memset(out->pixels, BACKGROUND_GREY, image_bytes(out));

    const int64_t first = graph->scan_starts[scan], end = graph->scan_starts[scan + 1];
    for (int64_t node = first; node < end; node++)
        canvas.lowest = MIN(canvas.lowest, graph->positions[node][style->height_axis]);
    for (int64_t node = first; node < end; node++)
        canvas.height_range =
            MAX(canvas.height_range, graph->positions[node][style->height_axis] - canvas.lowest);
    const adjacency *next = &graph->next[EITHER_WAY];
    const double radius = style->link_width * style->pixels_per_metre / 2;
    for (int64_t node = first; node < end; node++) {
        for (size_t i = next->starts[node]; i < next->starts[node + 1]; i++) {
            if (next->nodes[i] > node)
                draw_line(&canvas, node, next->nodes[i], radius);
        }
    }
    for (int64_t node = first; node < end; node++)
        draw_line(&canvas, node, node, style->node_width * style->pixels_per_metre / 2);
}

navpack_status drawing_make(const nav_graph *graph, int64_t scan, const drawing_style *style,
                            buffer *memory, image *out, navpack_error *error)
{
    const map_bounds edges = drawing_bounds(graph, scan, style);
    double width, height;
    drawing_size(&edges, style, &width, &height);
    TRY(image_check_size((size_t)width, (size_t)height, error));
    *out = (image){(int)width, (int)height, RGB, NULL};
    buffer_clear(memory);
    if (!(out->pixels = buffer_extend(memory, image_bytes(out))))
        return FAIL_MEMORY(error);
    drawing_paint(graph, scan, style, edges, out);
    return NAVPACK_OK;
}
