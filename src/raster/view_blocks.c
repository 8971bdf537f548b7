#include "raster/view_blocks.h"

#include "raster/pyramid.h"

#define MAX_PART_BYTES (384 * KIB)

/* A centre on the border of two pixels belongs to the later one, whatever rounding did to it. */
#define TIE_BREAK 1e-7

static navpack_status read_memory(const view_source *self, int level, const region *out,
                                  buffer *scratch, navpack_error *error)
{
    return pyramid_make_part(out, &self->shape, level, scratch, error);
}

view_source view_source_in_memory(const image *picture)
{
    return (view_source){*picture, read_memory};
}

void view_scratch_free(view_scratch *scratch)
{
    buffer_free(&scratch->part);
    buffer_free(&scratch->source);
    buffer_free(&scratch->steps);
    buffer_free(&scratch->sums);
}

view_blocks view_blocks_over(const view_source *source, const affine *to_source, const image *out,
                             view_scratch *scratch)
{
    const affine to_centre = affine_moving(0.5, 0.5);
    view_blocks view = {source, out, scratch, .centres = affine_then(&to_centre, to_source)};
    view.centres.row[2] += TIE_BREAK;
    view.centres.column[2] += TIE_BREAK;
    return view;
}

/* NaN gives `low`. */
static int whole_within(double number, int low, int high)
{
    return number > low ? number < high ? (int)number : high : low;
}

/* Narrows a row of a block to the columns in which one coordinate is from 0 up to `side`. */
static void keep_on_source(const double terms[3], int side, area *row)
{
    const double start = terms[0] * row->top + terms[2], step = terms[1];
    const double first = start + step * row->left, last = start + step * (row->right - 1);
    if (first >= 0 && first < side && last >= 0 && last < side)
        return;
    if (step == 0) {
        row->right = row->left;
        return;
    }
    const double enters = ((step > 0 ? 0 : side) - start) / step;
    const double leaves = ((step > 0 ? side : 0) - start) / step;
    row->left = whole_within(ceil(enters), row->left, row->right);
    row->right = whole_within(ceil(leaves), row->left, row->right);
}

/* The range of a level's rows or columns that a block reads. It is never empty. */
static void find_range(const view_blocks *view, const double terms[3], area block, int side,
                       int *first, int *end)
{
    const double corner = terms[0] * block.top + terms[1] * block.left + terms[2];
    const double down = terms[0] * (block.bottom - 1 - block.top),
                 across = terms[1] * (block.right - 1 - block.left);
    const double low = ldexp(corner + MIN(down, 0) + MIN(across, 0), -view->level);
    const double high = ldexp(corner + MAX(down, 0) + MAX(across, 0), -view->level);
    *first = whole_within(low - view->reach, 0, side - 1);
    *end = whole_within(high + view->reach + 1, *first + 1, side);
}

static region part_for(const view_blocks *view, area block)
{
    const image level = pyramid_level_shape(&view->source->shape, view->level);
    area covers;
    find_range(view, view->centres.row, block, level.height, &covers.top, &covers.bottom);
    find_range(view, view->centres.column, block, level.width, &covers.left, &covers.right);
    return region_packed(covers, NULL, level.channels);
}

static navpack_status read_part(const view_blocks *view, region *part, navpack_error *error)
{
    buffer *memory = &view->scratch->part;
    buffer_clear(memory);
    if (!(part->pixels = buffer_extend(memory, region_bytes(part) + part->stride + PIXELS_SLACK)))
        return FAIL_MEMORY(error);
    return view->source->read(view->source, view->level, part, &view->scratch->source, error);
}

static navpack_status write_rows(const view_blocks *view, area block, region part,
                                 navpack_error *error)
{
    const region out = region_of(view->out);
    for (int row = block.top; row < block.bottom; row++) {
        area on = {row, block.left, row + 1, block.right};
        keep_on_source(view->centres.row, view->source->shape.height, &on);
        keep_on_source(view->centres.column, view->source->shape.width, &on);
        if (on.right - on.left < block.right - block.left)
            memset(region_at(&out, row, block.left), 0,
                   (size_t)(block.right - block.left) * out.pixel_bytes);
        if (on.left == on.right)
            continue;
        if (!part.pixels)
            TRY(read_part(view, &part, error));
        view->write(view, &part, row, on.left, on.right - on.left);
    }
    return NAVPACK_OK;
}

static navpack_status write_block(const view_blocks *view, area block, navpack_error *error)
{
    const region part = part_for(view, block);
    const int rows = block.bottom - block.top, columns = block.right - block.left;
    if (region_bytes(&part) <= MAX_PART_BYTES || MAX(rows, columns) == 1)
        return write_rows(view, block, part, error);
    area first = block, second = block;
    if (rows >= columns)
        first.bottom = second.top = block.top + rows / 2;
    else
        first.right = second.left = block.left + columns / 2;
    TRY(write_block(view, first, error));
    return write_block(view, second, error);
}

navpack_status view_blocks_write(const view_blocks *view, navpack_error *error)
{
    return write_block(view, area_of(view->out), error);
}
