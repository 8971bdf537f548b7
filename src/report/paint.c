#include "report/paint.h"

#include <math.h>

#include "base/dtype.h"
#include "base/random.h"
#include "codec/png_libpng.h"
#include "raster/fit.h"

enum {
    BLANK_GREY = 240,
    OPAQUE = 255,
    TINT = 130,
    FAINT_TINT = 50,
    FADE = 100,
    MARKER_DIVISOR = 56
};

/* A picture of fewer than SMALL_PIXELS a side is enlarged to at least ENLARGED_PIXELS. */
enum { SMALL_PIXELS = 128, ENLARGED_PIXELS = 256 };

/* These colours are distinguishable with colour blindness too, and each marker has its own
 * shape. */
static const uint8_t path_colour[RGB] = {230, 30, 110}, prediction_colour[RGB] = {0, 110, 255},
                     start_colour[RGB] = {255, 215, 0}, goal_colour[RGB] = {0, 200, 150},
                     outline_colour[RGB] = {20, 20, 20}, halo_colour[RGB] = {255, 255, 255};

static size_t pixels_in(const image *canvas)
{
    return image_bytes(canvas) / RGB;
}

static void blend(const image *canvas, size_t pixel, const uint8_t colour[RGB], int strength)
{
    uint8_t *rgb = canvas->pixels + pixel * RGB;
    for (size_t c = 0; c < RGB; c++)
        rgb[c] = (uint8_t)((rgb[c] * (OPAQUE - strength) + colour[c] * strength) / OPAQUE);
}

static double layer_value(const drawing *sample, size_t pixel)
{
    return dtype_read(sample->layer, sample->layer_dtype, pixel * (size_t)sample->layer_depth);
}

/* Scales a number from [min, max] to [0, 1]. Works with halves if max - min overflows, as it can in
 * a float64 layer. */
static double shade_of(double number, double min, double max)
{
    return isfinite(max - min) ? (number - min) / (max - min)
                               : (number / 2 - min / 2) / (max / 2 - min / 2);
}

/* Draws a float layer in greys, from dark at its minimum to light at its maximum. Any other layer
 * holds labels, and each label gets a colour from a hash of its value. Label 0, values that are not
 * finite, and a constant float layer leave the canvas as it is. */
static void paint_layer(const image *canvas, const drawing *sample)
{
    const navpack_dtype dtype = sample->layer_dtype;
    const bool is_float =
        dtype == NAVPACK_FLOAT16 || dtype == NAVPACK_FLOAT32 || dtype == NAVPACK_FLOAT64;
    double min = INFINITY, max = -INFINITY;
    for (size_t pixel = 0; pixel < pixels_in(canvas); pixel++) {
        const double number = layer_value(sample, pixel);
        min = isfinite(number) ? MIN(min, number) : min;
        max = isfinite(number) ? MAX(max, number) : max;
    }
    for (size_t pixel = 0; pixel < pixels_in(canvas); pixel++) {
        const double number = layer_value(sample, pixel);
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        bits = random_mix(bits);
        for (size_t c = 0; c < RGB; c++) {
            if (is_float && isfinite(number) && min < max)
                canvas->pixels[pixel * RGB + c] = (uint8_t)(60 + 180 * shade_of(number, min, max));
            else if (!is_float && number != 0)
                canvas->pixels[pixel * RGB + c] = (uint8_t)(110 + (bits >> 8 * c) % 128);
        }
    }
}

/* Draws the mask's edge solid, and only tints its inside, so that the map shows through. */
static void paint_mask(const image *canvas, const uint8_t *mask, int tint)
{
    const size_t size = (size_t)canvas->width;
    for (size_t row = 0, pixel = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++, pixel++) {
            const bool inner = row > 0 && column > 0 && row + 1 < size && column + 1 < size &&
                               mask[pixel - 1] && mask[pixel + 1] && mask[pixel - size] &&
                               mask[pixel + size];
            if (mask[pixel])
                blend(canvas, pixel, path_colour, inner ? tint : OPAQUE);
        }
    }
}

/* A shape is a function that returns a point's distance from the shape's centre, scaled so that the
 * outline is at 1. The point's coordinates are along the shape's heading and across it, in units of
 * the radius. hypot is a circle. */
typedef double (*shape)(double along, double across);

static double diamond(double along, double across)
{
    return (fabs(along) + fabs(across)) / 1.3;
}

static double square(double along, double across)
{
    return MAX(fabs(along), fabs(across));
}

static double arrow(double along, double across)
{
    return MAX(along / 3.2 + fabs(across) / 1.15, 1 - along);
}

static void paint_shape(const image *canvas, shape distance_to, point centre, double heading,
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
                distance_to(below * down + right * across, right * down - below * across);
            if (distance <= 1)
                blend(canvas, (size_t)row * (size_t)canvas->width + (size_t)column,
                      distance > 0.72 ? edge : inside, OPAQUE);
        }
    }
}

/* Scales a point for an enlarged picture. A point far outside is moved nearer, since the time to
 * draw a line grows with its length. */
static point in_picture(const image *canvas, point at, int zoom)
{
    const double farthest = MAX(fabs(at.row), fabs(at.column)) * zoom, limit = 8.0 * canvas->width;
    const double scale = farthest > limit ? zoom * limit / farthest : zoom;
    return (point){at.row * scale, at.column * scale};
}

/* Joins the points with a line of small circles. */
static void paint_line(const image *canvas, span points, int zoom, double radius,
                       const uint8_t *colour)
{
    const point *path = points.data;
    for (size_t i = 1; i < points.size / sizeof *path; i++) {
        const point from = in_picture(canvas, path[i - 1], zoom),
                    to = in_picture(canvas, path[i], zoom),
                    delta = {to.row - from.row, to.column - from.column};
        const double length = hypot(delta.row, delta.column);
        const int steps = isfinite(length) ? (int)length + 1 : -1;
        for (int step = 0; step <= steps; step++)
            paint_shape(canvas, hypot,
                        (point){from.row + delta.row * step / steps,
                                from.column + delta.column * step / steps},
                        0, radius, colour, colour);
    }
}

static void paint_background(const image *canvas, const drawing *sample)
{
    if (sample->map) {
        image_convert_channels(canvas->pixels, RGB, sample->map, sample->map_channels,
                               pixels_in(canvas));
        return;
    }
    memset(canvas->pixels, BLANK_GREY, image_bytes(canvas));
    if (sample->layer)
        paint_layer(canvas, sample);
}

/* Paints all that is given pixel by pixel. */
static void paint_rasters(const image *canvas, const drawing *sample)
{
    paint_background(canvas, sample);
    /* A paler map lets two routes stand out, also from a graph that is drawn in blue. */
    for (size_t pixel = 0; sample->predicted_path.size && pixel < pixels_in(canvas); pixel++)
        blend(canvas, pixel, halo_colour, FADE);
    if (sample->mask)
        paint_mask(canvas, sample->mask, sample->path.size ? FAINT_TINT : TINT);
    for (size_t pixel = 0; sample->prediction && pixel < pixels_in(canvas); pixel++)
        blend(canvas, pixel, prediction_colour, sample->prediction[pixel] * TINT / OPAQUE);
}

/* Repeats each pixel `zoom` times in both directions. The canvas's memory must have room. Working
 * from the end, no pixel is overwritten before it has been read. */
static void enlarge(image *canvas, size_t zoom)
{
    const size_t old_size = (size_t)canvas->width, size = old_size * zoom;
    for (size_t pixel = size * size; zoom > 1 && pixel-- > 0;)
        memmove(canvas->pixels + pixel * RGB,
                canvas->pixels + (pixel / size / zoom * old_size + pixel % size / zoom) * RGB, RGB);
    canvas->width = canvas->height = (int)size;
}

/* The true route is the wider line, so that it shows on both sides of a prediction that follows it.
 * The markers nest in the same way. */
static void paint_routes(const image *canvas, const drawing *sample, int zoom)
{
    const int radius = MAX(canvas->width / MARKER_DIVISOR, 2);
    const double thin = MAX(radius / 3.0, 1);
    const span predicted = sample->predicted_path;
    const point start = in_picture(canvas, sample->start, zoom);
    paint_line(canvas, predicted, zoom, 1.4 * thin, halo_colour);
    paint_line(canvas, sample->path, zoom, predicted.size ? 1.7 * thin : thin, path_colour);
    paint_line(canvas, predicted, zoom, 0.8 * thin, prediction_colour);
    paint_shape(canvas, diamond, in_picture(canvas, sample->goal, zoom), 0, radius, goal_colour,
                outline_colour);
    paint_shape(canvas, arrow, start, sample->heading, radius, outline_colour, outline_colour);
    paint_shape(canvas, hypot, start, 0, radius, start_colour, outline_colour);
    if (predicted.size > 0) {
        const point stop = ((const point *)predicted.data)[predicted.size / sizeof stop - 1];
        paint_shape(canvas, square, in_picture(canvas, stop, zoom), 0, 0.8 * radius,
                    prediction_colour, halo_colour);
    }
}

static navpack_status encode(const image *canvas, int max_size, buffer *png, navpack_error *error)
{
    if (max_size == 0 || canvas->width <= max_size)
        return png_file_encode(canvas, png, error);
    fit_scratch scratch = {0};
    image shrunk;
    navpack_status status = fit_canvas(canvas, FIT_STRETCH, max_size, &scratch, &shrunk, error);
    if (status == NAVPACK_OK)
        status = png_file_encode(&shrunk, png, error);
    fit_scratch_free(&scratch);
    return status;
}

navpack_status paint_sample(const drawing *sample, int max_size, buffer *png, navpack_error *error)
{
    buffer memory = {0};
    image canvas = {sample->size, sample->size, RGB, NULL};
    const int zoom = sample->size < SMALL_PIXELS ? DIVIDE_UP(ENLARGED_PIXELS, sample->size) : 1;
    if (!(canvas.pixels = buffer_extend(&memory, image_bytes(&canvas) * (size_t)(zoom * zoom))))
        return FAIL_MEMORY(error);
    paint_rasters(&canvas, sample);
    enlarge(&canvas, (size_t)zoom);
    paint_routes(&canvas, sample, zoom);
    const navpack_status status = encode(&canvas, max_size, png, error);
    buffer_free(&memory);
    return status;
}
