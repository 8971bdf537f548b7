#include "report/paint.h"

#include <math.h>

#include "base/dtype.h"
#include "base/random.h"

enum { BLANK_GREY = 240, OPAQUE = 255, TINT = 130, FAINT_TINT = 50, MARKER_DIVISOR = 56 };

/* These stay apart for colour-blind eyes too, and each marker has its own shape. */
static const uint8_t path_colour[RGB] = {230, 30, 110}, prediction_colour[RGB] = {0, 110, 255},
                     start_colour[RGB] = {255, 215, 0}, goal_colour[RGB] = {0, 200, 150},
                     outline_colour[RGB] = {20, 20, 20};

static size_t pixels_in(const image *canvas)
{
    return image_bytes(canvas) / RGB;
}

static void blend(const image *canvas, size_t pixel, const uint8_t colour[RGB], int strength)
{
    uint8_t *at = canvas->pixels + pixel * RGB;
    for (size_t c = 0; c < RGB; c++)
        at[c] = (uint8_t)((at[c] * (OPAQUE - strength) + colour[c] * strength) / OPAQUE);
}

void paint_blank(const image *canvas)
{
    memset(canvas->pixels, BLANK_GREY, image_bytes(canvas));
}

static double value_at(const image *layer, navpack_dtype dtype, size_t pixel)
{
    return dtype_read(layer->pixels + pixel * (size_t)layer->channels, dtype, 0);
}

/* From 0 to 1. The range of a float64 layer may itself be too large for a double. */
static double shade_of(double number, double least, double most)
{
    return isfinite(most - least) ? (number - least) / (most - least)
                                  : (number / 2 - least / 2) / (most / 2 - least / 2);
}

void paint_layer(const image *canvas, const image *layer, navpack_dtype dtype)
{
    const bool is_measure =
        dtype == NAVPACK_FLOAT16 || dtype == NAVPACK_FLOAT32 || dtype == NAVPACK_FLOAT64;
    double least = INFINITY, most = -INFINITY;
    for (size_t at = 0; at < pixels_in(canvas); at++) {
        const double number = value_at(layer, dtype, at);
        least = isfinite(number) ? MIN(least, number) : least;
        most = isfinite(number) ? MAX(most, number) : most;
    }
    paint_blank(canvas);
    for (size_t at = 0; at < pixels_in(canvas); at++) {
        const double number = value_at(layer, dtype, at);
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        bits = random_mix(bits);
        for (size_t c = 0; c < RGB; c++) {
            if (is_measure && isfinite(number) && least < most)
                canvas->pixels[at * RGB + c] = (uint8_t)(60 + 180 * shade_of(number, least, most));
            else if (!is_measure && number != 0)
                canvas->pixels[at * RGB + c] = (uint8_t)(110 + (bits >> 8 * c) % 128);
        }
    }
}

/* The inside is tinted, so that the map shows through, and the edge is solid. */
static void paint_mask(const image *canvas, const uint8_t *mask, int tint)
{
    const size_t size = (size_t)canvas->width;
    for (size_t row = 0, at = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++, at++) {
            const bool inner = row > 0 && column > 0 && row + 1 < size && column + 1 < size &&
                               mask[at - 1] && mask[at + 1] && mask[at - size] && mask[at + size];
            if (mask[at])
                blend(canvas, at, path_colour, inner ? tint : OPAQUE);
        }
    }
}

/* A shape tells how far a place is from its middle, such that its edge is at 1. A place is given
 * along the shape's heading and across it. */
typedef double (*shape)(double along, double across);

static double diamond(double along, double across)
{
    return (fabs(along) + fabs(across)) / 1.3;
}

static double arrow(double along, double across)
{
    return MAX(along / 3.2 + fabs(across) / 1.15, 1 - along);
}

static void paint_shape(const image *canvas, shape form, point centre, double heading,
                        double radius, const uint8_t *inside, const uint8_t *edge)
{
    const double reach = 3.2 * radius + 1, last = canvas->width - 1;
    const double down = cos(heading) / radius, across = sin(heading) / radius;
    if (!isfinite(centre.row + centre.column + heading))
        return;
    for (int row = (int)CLAMP(centre.row - reach, 0, last); row <= MIN(centre.row + reach, last);
         row++) {
        for (int column = (int)CLAMP(centre.column - reach, 0, last);
             column <= MIN(centre.column + reach, last); column++) {
            const double below = row + 0.5 - centre.row, right = column + 0.5 - centre.column;
            const double distance =
                form(below * down + right * across, right * down - below * across);
            if (distance <= 1)
                blend(canvas, (size_t)row * (size_t)canvas->width + (size_t)column,
                      distance > 0.72 ? edge : inside, OPAQUE);
        }
    }
}

/* The points must lie near the picture. */
static void paint_line(const image *canvas, span points, double radius)
{
    const point *path = points.data;
    for (size_t i = 1; i < points.size / sizeof *path; i++) {
        const point from = path[i - 1],
                    way = {path[i].row - from.row, path[i].column - from.column};
        const int steps = (int)hypot(way.row, way.column) + 1;
        for (int step = 0; step <= steps; step++)
            paint_shape(
                canvas, hypot,
                (point){from.row + way.row * step / steps, from.column + way.column * step / steps},
                0, radius, path_colour, path_colour);
    }
}

void paint_marks(const image *canvas, const marks *route)
{
    const int radius = MAX(canvas->width / MARKER_DIVISOR, 2);
    if (route->mask)
        paint_mask(canvas, route->mask, route->path.size ? FAINT_TINT : TINT);
    for (size_t at = 0; route->prediction && at < pixels_in(canvas); at++)
        blend(canvas, at, prediction_colour, route->prediction[at] * TINT / OPAQUE);
    paint_line(canvas, route->path, MAX(radius / 3.0, 1));
    paint_shape(canvas, diamond, route->goal, 0, radius, goal_colour, outline_colour);
    paint_shape(canvas, arrow, route->start, route->heading, radius, outline_colour,
                outline_colour);
    paint_shape(canvas, hypot, route->start, 0, radius, start_colour, outline_colour);
}
