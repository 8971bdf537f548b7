#include <math.h>

#include "raster/mask.h"

enum { WORD_BITS = 64 };

__extension__ typedef __int128 wide;

typedef struct pixel {
    int64_t row;
    int64_t column;
} pixel;

/* One bit a pixel, each row starting a word. */
typedef struct canvas {
    const mask_style *style;
    uint64_t *bits;
    int words; /* in a row */
    int top;   /* the rows from `top` up to `bottom` have been drawn on */
    int bottom;
} canvas;

/* A very distant point is pulled in along its own direction, which keeps the lines to it true
 * and the arithmetic on it from overflowing. A coordinate that is not distant keeps its place. */
static pixel pixel_of(point at)
{
    const double excess = fmax(fmax(fabs(at.row), fabs(at.column)) / 0x1p60, 1);
    return (pixel){(int64_t)(fabs(at.row) < 0x1p31 ? at.row : at.row / excess),
                   (int64_t)(fabs(at.column) < 0x1p31 ? at.column : at.column / excess)};
}

static int slice_bound(const mask_style *style, int64_t bound)
{
    if (style->compat && bound < 0)
        bound += style->size;
    return (int)CLAMP(bound, 0, style->size);
}

static void stamp(canvas *sheet, pixel at)
{
    const mask_style *style = sheet->style;
    const int top = slice_bound(style, at.row - style->width);
    const int bottom = slice_bound(style, at.row + style->width);
    const int left = slice_bound(style, at.column - style->width);
    const int right = slice_bound(style, at.column + style->width);
    if (top >= bottom || left >= right)
        return;
    for (int word = left / WORD_BITS; word * WORD_BITS < right; word++) {
        const int first = MAX(left - word * WORD_BITS, 0);
        const int end = MIN(right - word * WORD_BITS, WORD_BITS);
        const uint64_t bits = UINT64_MAX >> (WORD_BITS - (end - first)) << first;
        for (int row = top; row < bottom; row++)
            sheet->bits[row * sheet->words + word] |= bits;
    }
    sheet->top = MIN(sheet->top, top);
    sheet->bottom = MAX(sheet->bottom, bottom);
}

/* step * distance / steps, to the nearest whole number; halves go away from zero. */
static int64_t part_of(int64_t distance, int64_t step, int64_t steps)
{
    const wide twice = 2 * (wide)step * distance;
    return (int64_t)((twice + (distance < 0 ? -steps : steps)) / (2 * (wide)steps));
}

/* Takes one step a pixel along the longer axis, but only the steps that can reach the canvas. */
static void stamp_line(canvas *sheet, pixel from, pixel to)
{
    const int64_t down = to.row - from.row, across = to.column - from.column;
    const bool steep = MAX(down, -down) >= MAX(across, -across);
    const int64_t distance = steep ? down : across, start = steep ? from.row : from.column;
    const int64_t steps = MAX(distance, -distance);
    if (steps < 2)
        return;
    const int64_t high = sheet->style->size + sheet->style->width;
    const int64_t low = sheet->style->compat ? -high : -sheet->style->width;
    const int64_t first = MAX(distance > 0 ? low - start : start - high, 1);
    const int64_t last = MIN(distance > 0 ? high - start : start - low, steps - 1);
    for (int64_t step = first; step <= last; step++)
        stamp(sheet, (pixel){from.row + part_of(down, step, steps),
                             from.column + part_of(across, step, steps)});
}

/* The first column from `column` on whose bit is `set`, or the row's size. */
static int find_column(const canvas *sheet, const uint64_t *row, int column, bool set)
{
    for (; column < sheet->style->size; column = (column / WORD_BITS + 1) * WORD_BITS) {
        const uint64_t word = set ? row[column / WORD_BITS] : ~row[column / WORD_BITS];
        const uint64_t rest = word >> column % WORD_BITS;
        if (rest)
            return column + __builtin_ctzll(rest);
    }
    return sheet->style->size;
}

static void collect_runs(const canvas *sheet, buffer *runs)
{
    const int size = sheet->style->size;
    for (int row = sheet->top; row < sheet->bottom; row++) {
        const uint64_t *bits = sheet->bits + (ptrdiff_t)row * sheet->words;
        for (int start = find_column(sheet, bits, 0, true); start < size;) {
            const int end = find_column(sheet, bits, start, false);
            const mask_run run = {row * size + start, end - start};
            buffer_append(runs, &run, sizeof run);
            start = find_column(sheet, bits, end, true);
        }
    }
}

navpack_status mask_draw(const mask_style *style, span points, buffer *scratch, buffer *runs,
                         navpack_error *error)
{
    canvas sheet = {.style = style, .words = DIVIDE_UP(style->size, WORD_BITS), .top = style->size};
    const size_t bytes = (size_t)style->size * (size_t)sheet.words * sizeof *sheet.bits;
    buffer_clear(scratch);
    sheet.bits = buffer_extend(scratch, bytes);
    if (!sheet.bits)
        return FAIL_MEMORY(error);
    memset(sheet.bits, 0, bytes);

    const point *path = points.data;
    for (size_t i = 0; i < points.size / sizeof(point); i++) {
        stamp(&sheet, pixel_of(path[i]));
        if (style->connect && i > 0)
            stamp_line(&sheet, pixel_of(path[i - 1]), pixel_of(path[i]));
    }
    buffer_clear(runs);
    collect_runs(&sheet, runs);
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
