#include "raster/view_blocks.h"

enum { FRACTION_BITS = 36 };

/* A place on a part, and the way to the next. */
typedef struct walk {
    int64_t row, column;
    int64_t down, across;
} walk;

static inline void take(uint8_t *out, const region *part, walk at, int count, size_t bytes)
{
    const int64_t last_row = part->covers.bottom - part->covers.top - 1;
    const int64_t last_column = part->covers.right - part->covers.left - 1;
    const uint8_t *pixels = part->pixels;
    const size_t stride = part->stride;
    for (int i = 0; i < count; i++, out += bytes, at.row += at.down, at.column += at.across) {
        const int64_t row = CLAMP(at.row >> FRACTION_BITS, 0, last_row);
        const int64_t column = CLAMP(at.column >> FRACTION_BITS, 0, last_column);
        memcpy(out, pixels + (size_t)row * stride + (size_t)column * bytes, bytes);
    }
}

static void write_nearest(const view_blocks *view, const region *part, int row, int column,
                          int count)
{
    const region whole = region_of(view->out);
    uint8_t *out = region_at(&whole, row, column);
    const point first = affine_apply(&view->centres, row, column);
    const walk at = {view_fixed(first.row - part->covers.top, FRACTION_BITS),
                     view_fixed(first.column - part->covers.left, FRACTION_BITS),
                     view_fixed(view->centres.row[1], FRACTION_BITS),
                     view_fixed(view->centres.column[1], FRACTION_BITS)};
    /* With a constant size, each copy is one move. */
    switch (part->pixel_bytes) {
    case 1: take(out, part, at, count, 1); break;
    case 2: take(out, part, at, count, 2); break;
    case 4: take(out, part, at, count, 4); break;
    case 8: take(out, part, at, count, 8); break;
    default: take(out, part, at, count, part->pixel_bytes); break;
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
