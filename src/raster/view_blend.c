/* Bilinear views. A view that shrinks its map reads a smaller level of the pyramid. If a view pixel
 * still covers more than one pixel of that level, it is the average of several bilinear samples
 * ("taps") spread over the area that it covers (its "footprint"). */
#include "raster/pyramid.h"
#include "raster/view_blocks.h"

/* The limit for each axis. The sum of 16 x 16 taps of 255 still fits in 16 bits. */
enum { MAX_TAPS = 16 };

/* A shrink factor of exactly two or four must be treated as such despite rounding errors. */
#define TOLERANCE 1e-6

/* The taps along one axis of the source: the first tap's offset from the pixel's centre, and the
 * gap between taps. Both are in pixels of the level that is read. */
typedef struct taps {
    int count;
    double first, gap;
} taps;

typedef struct blender {
    view_blocks view; /* must come first: write_blended casts it back to the blender */
    const pixel_kernels *kernels;
    double level_scale; /* converts source pixels to pixels of the level */
    taps down, across;
    uint32_t *downs, *acrosses; /* the offset tables of bilinear_row, one entry for each column */
    uint16_t *sums;             /* the taps added up, for one row */
} blender;

/* Returns the level that suits the axis that shrinks less, or a coarser level if the other axis
 * would need more than MAX_TAPS taps. */
static int choose_level(const image *source, double down, double across)
{
    int level = 0;
    while (level + 1 < pyramid_level_count(source) &&
           (ldexp(MIN(down, across), -level) >= 2 - TOLERANCE ||
            ldexp(MAX(down, across), -level) > (double)MAX_TAPS))
        level++;
    return level;
}

static taps choose_taps(double shrink, int level)
{
    const double footprint = fmin(ldexp(shrink, -level), MAX_TAPS);
    if (!(shrink >= 2 - TOLERANCE && footprint > 1 + TOLERANCE))
        return (taps){.count = 1};
    const int count = (int)ceil(footprint - TOLERANCE);
    return (taps){count, (1 - footprint) / 2, (footprint - 1) / (count - 1)};
}

static void write_tap(const blender *blend, const region *part, point start, int column, int count,
                      uint8_t *out)
{
    const bilinear_row line = {part,
                               (uint32_t)view_fixed(start.row, BILINEAR_BITS) -
                                   (uint32_t)part->covers.top * BILINEAR_ONE,
                               (uint32_t)view_fixed(start.column, BILINEAR_BITS) -
                                   (uint32_t)part->covers.left * BILINEAR_ONE,
                               blend->downs + column,
                               blend->acrosses + column,
                               (size_t)count};
    blend->kernels->bilinear(out, &line);
}

static void add_tap(uint16_t *restrict sums, const uint8_t *restrict tap, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += tap[i];
}

/* Multiplying by a float is accurate enough here, and the compiler can vectorize it. */
static void average(uint8_t *restrict out, const uint16_t *restrict sums, size_t count,
                    int tap_count)
{
    const float scale = 1.0F / (float)tap_count;
    for (size_t i = 0; i < count; i++)
        out[i] = (uint8_t)(int)((float)sums[i] * scale + 0.501F);
}

static void write_blended(const view_blocks *view, const region *part, int row, int column,
                          int count)
{
    const blender *blend = (const blender *)view;
    const region whole = region_of(view->out);
    uint8_t *out = region_at(&whole, row, column);
    const point centre = affine_apply(&view->centres, row, 0);
    const point start = {centre.row * blend->level_scale - 0.5 + blend->down.first,
                         centre.column * blend->level_scale - 0.5 + blend->across.first};
    const int tap_count = blend->down.count * blend->across.count;
    if (tap_count == 1) {
        write_tap(blend, part, start, column, count, out);
        return;
    }
    const size_t values = (size_t)count * whole.pixel_bytes;
    memset(blend->sums, 0, values * sizeof *blend->sums);
    for (int i = 0; i < blend->down.count; i++) {
        for (int j = 0; j < blend->across.count; j++) {
            const point tap = {start.row + i * blend->down.gap,
                               start.column + j * blend->across.gap};
            write_tap(blend, part, tap, column, count, out);
            add_tap(blend->sums, out, values);
        }
    }
    average(out, blend->sums, values, tap_count);
}

navpack_status view_blend(const pixel_kernels *kernels, const view_source *source,
                          const affine *to_source, const image *out, view_scratch *scratch,
                          navpack_error *error)
{
    const double down = hypot(to_source->row[0], to_source->row[1]);
    const double across = hypot(to_source->column[0], to_source->column[1]);
    const int level = choose_level(&source->shape, down, across);
    const size_t width = (size_t)out->width;
    buffer_clear(&scratch->steps);
    buffer_clear(&scratch->sums);
    blender blend = {
        .view = view_blocks_over(source, to_source, out, scratch),
        .kernels = kernels,
        .level_scale = ldexp(1, -level),
        .down = choose_taps(down, level),
        .across = choose_taps(across, level),
        .downs = buffer_extend(&scratch->steps, 2 * width * sizeof(uint32_t)),
        .sums = buffer_extend(&scratch->sums, width * (size_t)out->channels * sizeof(uint16_t)),
    };
    if (!blend.downs || !blend.sums)
        return FAIL_MEMORY(error);
    blend.acrosses = blend.downs + width;
    for (size_t i = 0; i < width; i++) {
        const double pixels = (double)i * blend.level_scale;
        blend.downs[i] = (uint32_t)view_fixed(pixels * to_source->row[1], BILINEAR_BITS);
        blend.acrosses[i] = (uint32_t)view_fixed(pixels * to_source->column[1], BILINEAR_BITS);
    }
    blend.view.level = level;
    blend.view.reach = 1 - MIN(blend.down.first, blend.across.first);
    blend.view.write = write_blended;
    return view_blocks_write(&blend.view, error);
}
