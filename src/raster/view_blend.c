/* A view that shrinks its map reads a level of the pyramid, and averages a few bilinear samples,
 * or taps, that span what is left of each pixel's footprint. */
#include "raster/pyramid.h"
#include "raster/view_blocks.h"

/* Along each axis. So many taps of 255 still fit in 16 bits. */
enum { MAX_TAPS = 16 };

/* A shrink of exactly two, or four, must count as such after rounding. */
#define NEARLY 1e-6

/* Along one axis of the source, in pixels of the level. */
typedef struct taps {
    int count;
    double first, gap;
} taps;

typedef struct blender {
    view_blocks view;
    const pixel_kernels *kernels;
    double per_pixel; /* of the level, for one of the source */
    taps down, across;
    uint32_t *downs, *acrosses;
    uint16_t *sums;
} blender;

/* The finest level that either axis needs, unless the other would then take too many taps. */
static int choose_level(const image *source, double down, double across)
{
    int level = 0;
    while (level + 1 < pyramid_level_count(source) &&
           (ldexp(MIN(down, across), -level) >= 2 - NEARLY ||
            ldexp(MAX(down, across), -level) > (double)MAX_TAPS))
        level++;
    return level;
}

static taps choose_taps(double shrink, int level)
{
    const double footprint = fmin(ldexp(shrink, -level), MAX_TAPS);
    if (!(shrink >= 2 - NEARLY && footprint > 1 + NEARLY))
        return (taps){.count = 1};
    const int count = (int)ceil(footprint - NEARLY);
    return (taps){count, (1 - footprint) / 2, (footprint - 1) / (count - 1)};
}

static void write_tap(const blender *self, const region *part, point start, int column, int count,
                      uint8_t *out)
{
    const bilinear_row line = {part,
                               (uint32_t)view_fixed(start.row, BILINEAR_BITS) -
                                   (uint32_t)part->covers.top * BILINEAR_ONE,
                               (uint32_t)view_fixed(start.column, BILINEAR_BITS) -
                                   (uint32_t)part->covers.left * BILINEAR_ONE,
                               self->downs + column,
                               self->acrosses + column,
                               (size_t)count};
    self->kernels->bilinear(out, &line);
}

static void add_tap(uint16_t *restrict sums, const uint8_t *restrict tap, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += tap[i];
}

/* A float is exact enough, and the compiler can make vectors of it. */
static void average(uint8_t *restrict out, const uint16_t *restrict sums, size_t count, int taken)
{
    const float share = 1.0F / (float)taken;
    for (size_t i = 0; i < count; i++)
        out[i] = (uint8_t)(int)((float)sums[i] * share + 0.501F);
}

static void write_blended(const view_blocks *view, const region *part, int row, int column,
                          int count)
{
    const blender *self = (const blender *)view;
    const region whole = region_of(view->out);
    uint8_t *out = region_at(&whole, row, column);
    const point centre = affine_apply(&view->centres, row, 0);
    const point start = {centre.row * self->per_pixel - 0.5 + self->down.first,
                         centre.column * self->per_pixel - 0.5 + self->across.first};
    const int taken = self->down.count * self->across.count;
    if (taken == 1) {
        write_tap(self, part, start, column, count, out);
        return;
    }
    const size_t values = (size_t)count * whole.pixel_bytes;
    memset(self->sums, 0, values * sizeof *self->sums);
    for (int i = 0; i < self->down.count; i++) {
        for (int j = 0; j < self->across.count; j++) {
            const point tap = {start.row + i * self->down.gap, start.column + j * self->across.gap};
            write_tap(self, part, tap, column, count, out);
            add_tap(self->sums, out, values);
        }
    }
    average(out, self->sums, values, taken);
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
    blender self = {
        .view = view_blocks_over(source, to_source, out, scratch),
        .kernels = kernels,
        .per_pixel = ldexp(1, -level),
        .down = choose_taps(down, level),
        .across = choose_taps(across, level),
        .downs = buffer_extend(&scratch->steps, 2 * width * sizeof(uint32_t)),
        .sums = buffer_extend(&scratch->sums, width * (size_t)out->channels * sizeof(uint16_t)),
    };
    if (!self.downs || !self.sums)
        return FAIL_MEMORY(error);
    self.acrosses = self.downs + width;
    for (size_t i = 0; i < width; i++) {
        const double pixels = (double)i * self.per_pixel;
        self.downs[i] = (uint32_t)view_fixed(pixels * to_source->row[1], BILINEAR_BITS);
        self.acrosses[i] = (uint32_t)view_fixed(pixels * to_source->column[1], BILINEAR_BITS);
    }
    self.view.level = level;
    self.view.reach = 1 - MIN(self.down.first, self.across.first);
    self.view.write = write_blended;
    return view_blocks_write(&self.view, error);
}
