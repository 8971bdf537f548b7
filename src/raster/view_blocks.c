#include "raster/view_blocks.h"

#include "raster/pyramid.h"

#define MAX_PART_BYTES (384 * KIB)

/* Added to every centre, so that one exactly on the border between two pixels falls in the later
 * pixel despite rounding errors. */
#define TIE_BREAK 1e-7

static navpack_status read_memory(const view_source *source, int level, const region *out,
                                  buffer *scratch, navpack_error *error)
{
    return pyramid_make_part(out, &source->shape, level, scratch, error);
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
    const affine to_centre = affine_translation(0.5, 0.5);
    view_blocks view = {source, out, scratch, .centres = affine_then(&to_centre, to_source)};
    view.centres.row[2] += TIE_BREAK;
    view.centres.column[2] += TIE_BREAK;
    return view;
}

/* Returns `low` for NaN. */
static int clamp_to_int(double number, int low, int high)
{
    return number > low ? number < high ? (int)number : high : low;
}

/* Narrows one row of a block to the columns where one source coordinate is in [0, side). `terms` is
 * the transform's row or column coefficients, which compute that coordinate. */
static void clip_to_source(const double terms[3], int side, area *row)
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
    row->left = clamp_to_int(ceil(enters), row->left, row->right);
    row->right = clamp_to_int(ceil(leaves), row->left, row->right);
}

/* Finds the range [first, end) of the level's rows or columns that a block reads. The range is
 * never empty. */
static void find_range(const view_blocks *view, const double terms[3], area block, int side,
                       int *first, int *end)
{
    const double corner = terms[0] * block.top + terms[1] * block.left + terms[2];
    const double down = terms[0] * (block.bottom - 1 - block.top),
                 across = terms[1] * (block.right - 1 - block.left);
    const double low = ldexp(corner + MIN(down, 0) + MIN(across, 0), -view->level);
    const double high = ldexp(corner + MAX(down, 0) + MAX(across, 0), -view->level);
    *first = clamp_to_int(low - view->reach, 0, side - 1);
    *end = clamp_to_int(high + view->reach + 1, *first + 1, side);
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
    TRY(view->source->read(view->source, view->level, part, &view->scratch->source, error));
    return view->filter ? view->filter(view, part, error) : NAVPACK_OK;
}

/* Writes a block. The source is read only if some pixel of the block lies on it. */
static navpack_status write_rows(const view_blocks *view, area block, region part,
                                 navpack_error *error)
{
    const region out = region_of(view->out);
    for (int row = block.top; row < block.bottom; row++) {
        area visible = {row, block.left, row + 1, block.right};
        clip_to_source(view->centres.row, view->source->shape.height, &visible);
        clip_to_source(view->centres.column, view->source->shape.width, &visible);
        if (visible.right - visible.left < block.right - block.left)
            memset(region_at(&out, row, block.left), 0,
                   (size_t)(block.right - block.left) * out.pixel_bytes);
        if (visible.left == visible.right)
            continue;
        if (!part.pixels)
            TRY(read_part(view, &part, error));
        view->write(view, &part, row, visible.left, visible.right - visible.left);
    }
    return NAVPACK_OK;
}

/* Halves the block until the part of the source that it shows fits in MAX_PART_BYTES. */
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
