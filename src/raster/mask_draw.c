/* Draws a path into a bitmap, and then collects the bitmap's runs. */
#include <math.h>

#include "raster/mask.h"

enum { WORD_BITS = 64 };

__extension__ typedef __int128 int128;

typedef struct pixel {
    int64_t row;
    int64_t column;
} pixel;

/* One bit for each pixel. Each row starts at a new word. */
typedef struct bitmap {
    const mask_style *style;
    uint64_t *bits;
    int words; /* in a row */
    int top;   /* only the rows [top, bottom) have been drawn on */
    int bottom;
} bitmap;

/* Truncates a point to whole pixels. A very distant point is first scaled toward the origin, which
 * prevents overflow and keeps the direction of lines to it. A coordinate below 2^31 is never
 * scaled. */
static pixel pixel_of(point position)
{
    const double excess = fmax(fmax(fabs(position.row), fabs(position.column)) / 0x1p60, 1);
    return (pixel){
        (int64_t)(fabs(position.row) < 0x1p31 ? position.row : position.row / excess),
        (int64_t)(fabs(position.column) < 0x1p31 ? position.column : position.column / excess)};
}

/* Clamps one edge of a square to the canvas. With `compat`, a negative edge counts from the end, as
 * in a NumPy slice. */
static int slice_bound(const mask_style *style, int64_t bound)
{
    if (style->compat && bound < 0)
        bound += style->size;
    return (int)CLAMP(bound, 0, style->size);
}

/* Draws the square around one point. */
static void stamp(bitmap *canvas, pixel position)
{
    const mask_style *style = canvas->style;
    const int top = slice_bound(style, position.row - style->width);
    const int bottom = slice_bound(style, position.row + style->width);
    const int left = slice_bound(style, position.column - style->width);
    const int right = slice_bound(style, position.column + style->width);
    if (top >= bottom || left >= right)
        return;
    for (int word = left / WORD_BITS; word * WORD_BITS < right; word++) {
        const int first = MAX(left - word * WORD_BITS, 0);
        const int end = MIN(right - word * WORD_BITS, WORD_BITS);
        const uint64_t bits = UINT64_MAX >> (WORD_BITS - (end - first)) << first;
        for (int row = top; row < bottom; row++)
            canvas->bits[row * canvas->words + word] |= bits;
    }
    canvas->top = MIN(canvas->top, top);
    canvas->bottom = MAX(canvas->bottom, bottom);
}

/* Returns step * distance / steps, rounded to the nearest integer, with halves away from zero. */
static int64_t interpolate(int64_t distance, int64_t step, int64_t steps)
{
    const int128 twice = 2 * (int128)step * distance;
    return (int64_t)((twice + (distance < 0 ? -steps : steps)) / (2 * (int128)steps));
}

/* Draws a square at each pixel between two points, stepping along the longer axis. Skips the steps
 * that are too far away to touch the canvas. */
static void stamp_line(bitmap *canvas, pixel from, pixel to)
{
    const int64_t down = to.row - from.row, across = to.column - from.column;
    const bool steep = MAX(down, -down) >= MAX(across, -across);
    const int64_t distance = steep ? down : across, start = steep ? from.row : from.column;
    const int64_t steps = MAX(distance, -distance);
    if (steps < 2)
        return;
    const int64_t high = canvas->style->size + canvas->style->width;
    const int64_t low = canvas->style->compat ? -high : -canvas->style->width;
    const int64_t first = MAX(distance > 0 ? low - start : start - high, 1);
    const int64_t last = MIN(distance > 0 ? high - start : start - low, steps - 1);
    for (int64_t step = first; step <= last; step++)
        stamp(canvas, (pixel){from.row + interpolate(down, step, steps),
                              from.column + interpolate(across, step, steps)});
}

/* Returns the first column from `column` on whose bit equals `set`, or the canvas's size if there
 * is none. */
static int find_column(const bitmap *canvas, const uint64_t *row, int column, bool set)
{
    for (; column < canvas->style->size; column = (column / WORD_BITS + 1) * WORD_BITS) {
        const uint64_t word = set ? row[column / WORD_BITS] : ~row[column / WORD_BITS];
        const uint64_t rest = word >> column % WORD_BITS;
        if (rest)
            return column + __builtin_ctzll(rest);
    }
    return canvas->style->size;
}

static void collect_runs(const bitmap *canvas, buffer *runs)
{
    const int size = canvas->style->size;
    for (int row = canvas->top; row < canvas->bottom; row++) {
        const uint64_t *bits = canvas->bits + (ptrdiff_t)row * canvas->words;
        for (int start = find_column(canvas, bits, 0, true); start < size;) {
            const int end = find_column(canvas, bits, start, false);
            const mask_run run = {row * size + start, end - start};
            buffer_append(runs, &run, sizeof run);
            start = find_column(canvas, bits, end, true);
        }
    }
}

navpack_status mask_draw(const mask_style *style, span points, buffer *scratch, buffer *runs,
                         navpack_error *error)
{
    bitmap canvas = {
        .style = style, .words = DIVIDE_UP(style->size, WORD_BITS), .top = style->size};
    const size_t bytes = (size_t)style->size * (size_t)canvas.words * sizeof *canvas.bits;
    buffer_clear(scratch);
    canvas.bits = buffer_extend(scratch, bytes);
    if (!canvas.bits)
        return FAIL_MEMORY(error);
    memset(canvas.bits, 0, bytes);

    const point *path = points.data;
    for (size_t i = 0; i < points.size / sizeof(point); i++) {
        stamp(&canvas, pixel_of(path[i]));
        if (style->connect && i > 0)
            stamp_line(&canvas, pixel_of(path[i - 1]), pixel_of(path[i]));
    }
    buffer_clear(runs);
    collect_runs(&canvas, runs);
    return buffer_status(runs, error);
}

bool mask_has_gaps(const mask_style *style, span points)
{
    const point *path = points.data;
    for (size_t i = 1; i < points.size / sizeof(point); i++) {
        const double down = fabs(trunc(path[i].row) - trunc(path[i - 1].row));
        const double across = fabs(trunc(path[i].column) - trunc(path[i - 1].column));
        if (fmax(down, across) > 2 * style->width)
            return true;
    }
    return false;
}
