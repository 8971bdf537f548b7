/* Nearest-neighbour views. */
#include "raster/view_blocks.h"

enum { FRACTION_BITS = 36 };

/* A position in the copied part of the source, and the increment from one view pixel to the next.
 * All are in fixed point. */
typedef struct walk {
    int64_t row, column;
    int64_t down, across;
} walk;

static inline void copy_pixels(uint8_t *out, const region *part, walk position, int count,
                               size_t bytes)
{
    const int64_t last_row = part->covers.bottom - part->covers.top - 1;
    const int64_t last_column = part->covers.right - part->covers.left - 1;
    const uint8_t *pixels = part->pixels;
    const size_t stride = part->stride;
    for (int i = 0; i < count;
         i++, out += bytes, position.row += position.down, position.column += position.across) {
        const int64_t row = CLAMP(position.row >> FRACTION_BITS, 0, last_row);
        const int64_t column = CLAMP(position.column >> FRACTION_BITS, 0, last_column);
        memcpy(out, pixels + (size_t)row * stride + (size_t)column * bytes, bytes);
    }
}

static void write_nearest(const view_blocks *view, const region *part, int row, int column,
                          int count)
{
    const region whole = region_of(view->out);
    uint8_t *out = region_at(&whole, row, column);
    const point first = affine_apply(&view->centres, row, column);
    const walk position = {view_fixed(first.row - part->covers.top, FRACTION_BITS),
                           view_fixed(first.column - part->covers.left, FRACTION_BITS),
                           view_fixed(view->centres.row[1], FRACTION_BITS),
                           view_fixed(view->centres.column[1], FRACTION_BITS)};
    /* Pass the size as a constant, so that each memcpy compiles to one move. */
    switch (part->pixel_bytes) {
    case 1: copy_pixels(out, part, position, count, 1); break;
    case 2: copy_pixels(out, part, position, count, 2); break;
    case 4: copy_pixels(out, part, position, count, 4); break;
    case 8: copy_pixels(out, part, position, count, 8); break;
    default: copy_pixels(out, part, position, count, part->pixel_bytes); break;
    }
}

navpack_status view_nearest(const view_source *source, const affine *to_source, const image *out,
                            view_scratch *scratch, navpack_error *error)
{
    view_blocks view = view_blocks_over(source, to_source, out, scratch);
    view.reach = 1e-3;
    view.write = write_nearest;
    return view_blocks_write(&view, error);
}
