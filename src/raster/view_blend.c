/* Bilinear views. A view that shrinks its map reads a smaller level of the pyramid. If a view pixel
 * still covers more than one pixel of that level, it is the average of several bilinear samples
 * ("taps") spread over the area that it covers (its "footprint").
 *
 * With `antialias`, a view that shrinks by less than two smooths the source first, and then takes
 * one tap. That costs less than four taps would. */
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
    uint16_t smooth_down, smooth_across; /* weights for the kernel `smooth` */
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

/* The weight of each neighbour, in 256ths. It grows with the shrink factor at the rate that keeps
 * the ink of a one-pixel line within about a quarter of its true amount, wherever the line falls.
 */
static uint16_t choose_smoothing(double shrink)
{
    const bool is_needed = shrink > 1 + TOLERANCE && shrink < 2 - TOLERANCE;
    return is_needed ? (uint16_t)CLAMP(round((shrink - 1) * 80), 1, 64) : 0;
}

/* Smooths a part in place, down its columns and then along its rows. Its edge pixels are repeated.
 * Where those are not the source's own edge, they lie beyond what the taps read. */
static navpack_status smooth_part(const view_blocks *view, const region *part, navpack_error *error)
{
    const blender *blend = (const blender *)view;
    const size_t bytes = part->stride, pixel = part->pixel_bytes;
    buffer_clear(&view->scratch->source);
    uint8_t *above = buffer_extend(&view->scratch->source, 2 * bytes + 2 * pixel);
    if (!above)
        return FAIL_MEMORY(error);
    uint8_t *line = above + bytes + pixel; /* has a pixel of padding at each end */
    uint8_t *last = part->pixels + region_bytes(part) - bytes;
    memcpy(above, part->pixels, bytes);
    for (uint8_t *row = part->pixels; row <= last; row += bytes) {
        blend->kernels->smooth(line, above, row, MIN(row + bytes, last), bytes, blend->smooth_down);
        memcpy(above, row, bytes);
        memcpy(line - pixel, line, pixel);
        memcpy(line + bytes, line + bytes - pixel, pixel);
        blend->kernels->smooth(row, line - pixel, line, line + pixel, bytes, blend->smooth_across);
    }
    return NAVPACK_OK;
}

/* Describes one tap of some pixels of a row. `start` is where the first tap of column 0 lies. */
static bilinear_row tap_row(const blender *blend, const region *part, point start, int tap,
                            int column, int count)
{
    const int down = tap / blend->across.count, across = tap % blend->across.count;
    const point at = {start.row + down * blend->down.gap,
                      start.column + across * blend->across.gap};
    return (bilinear_row){
        part,
        (uint32_t)view_fixed(at.row, BILINEAR_BITS) - (uint32_t)part->covers.top * BILINEAR_ONE,
        (uint32_t)view_fixed(at.column, BILINEAR_BITS) - (uint32_t)part->covers.left * BILINEAR_ONE,
        blend->downs + column,
        blend->acrosses + column,
        (size_t)count};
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
    bilinear_row lines[BILINEAR_QUAD];
    for (int tap = 0; tap < MIN(tap_count, BILINEAR_QUAD); tap++)
        lines[tap] = tap_row(blend, part, start, tap, column, count);
    if (tap_count <= 1) {
        blend->kernels->bilinear(out, lines);
        return;
    }
    if (tap_count == BILINEAR_QUAD && blend->kernels->bilinear_quad &&
        blend->kernels->bilinear_quad(out, lines))
        return;

    const size_t values = (size_t)count * whole.pixel_bytes;
    memset(blend->sums, 0, values * sizeof *blend->sums);
    for (int tap = 0; tap < tap_count; tap++) {
        const bilinear_row line = tap_row(blend, part, start, tap, column, count);
        blend->kernels->bilinear(out, &line);
        add_tap(blend->sums, out, values);
    }
    average(out, blend->sums, values, tap_count);
}

navpack_status view_blend(const pixel_kernels *kernels, const view_source *source,
                          const affine *to_source, bool antialias, const image *out,
                          view_scratch *scratch, navpack_error *error)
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
        .smooth_down = antialias && level == 0 ? choose_smoothing(down) : 0,
        .smooth_across = antialias && level == 0 ? choose_smoothing(across) : 0,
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
    if (blend.smooth_down || blend.smooth_across) {
        blend.view.filter = smooth_part;
        blend.view.reach += 1;
    }
    return view_blocks_write(&blend.view, error);
}
