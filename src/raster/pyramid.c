#include "raster/pyramid.h"

#include <assert.h>

#include "base/limits.h"

_Static_assert(LIMIT_IMAGE_SIDE <= 1 << (MAX_LEVELS - 1), "the last level is one pixel");

int pyramid_level_count(const image *full)
{
    int count = 1;
    while ((MAX(full->width, full->height) - 1) >> (count - 1))
        count++;
    return count;
}

static inline void halve_row(uint8_t *out, const uint8_t *upper, const uint8_t *lower, size_t width,
                             size_t channels)
{
    for (size_t offset = 0; offset + 2 * channels <= width * channels; offset += 2 * channels) {
        for (size_t c = offset; c < offset + channels; c++)
            *out++ =
                (uint8_t)((upper[c] + upper[c + channels] + lower[c] + lower[c + channels] + 2) /
                          4);
    }
    for (size_t c = (width - 1) * channels; width % 2 && c < width * channels; c++)
        *out++ = (uint8_t)((upper[c] + lower[c] + 1) / 2);
}

void pyramid_halve(const region *out, const region *in)
{
    const area from = in->covers;
    const size_t width = (size_t)(from.right - from.left);
    assert(from.top == 2 * out->covers.top && from.left == 2 * out->covers.left);
    for (int row = from.top; row < from.bottom; row += 2) {
        uint8_t *half = region_at(out, row / 2, out->covers.left);
        const uint8_t *upper = region_at(in, row, from.left);
        const uint8_t *lower = row + 1 < from.bottom ? upper + in->stride : upper;
        /* Pass a constant for RGB, the most common case, so that the compiler unrolls the loop. */
        if (in->pixel_bytes == 3)
            halve_row(half, upper, lower, width, 3);
        else
            halve_row(half, upper, lower, width, in->pixel_bytes);
    }
}

navpack_status pyramid_make(pyramid *out, const image *full, int count, navpack_error *error)
{
    size_t bytes = 0;
    out->levels[0] = *full;
    for (int level = 1; level < count; level++) {
        out->levels[level] = pyramid_level_shape(full, level);
        bytes += image_bytes(&out->levels[level]);
    }
    buffer_clear(&out->smaller);
    uint8_t *pixels = buffer_extend(&out->smaller, bytes);
    if (!pixels)
        return FAIL_MEMORY(error);
    for (image *level = out->levels + 1; level < out->levels + count; level++) {
        level->pixels = pixels;
        pixels += image_bytes(level);
        const region half = region_of(level), whole = region_of(level - 1);
        pyramid_halve(&half, &whole);
    }
    return NAVPACK_OK;
}

static area halved(area whole)
{
    return (area){whole.top / 2, whole.left / 2, (whole.bottom + 1) / 2, (whole.right + 1) / 2};
}

navpack_status pyramid_make_part(const region *out, const image *full, int level, buffer *scratch,
                                 navpack_error *error)
{
    const area wanted = out->covers;
    const area source =
        area_overlap(area_of(full), (area){wanted.top << level, wanted.left << level,
                                           wanted.bottom << level, wanted.right << level});
    region part = region_of(full);
    part.pixels = region_at(&part, source.top, source.left);
    part.covers = source;
    if (level == 0) {
        region_copy(out, &part);
        return NAVPACK_OK;
    }
    region half = region_packed(halved(source), NULL, full->channels);
    buffer_clear(scratch);
    if (!(half.pixels = buffer_extend(scratch, region_bytes(&half))))
        return FAIL_MEMORY(error);
    for (; level > 1; level--) {
        pyramid_halve(&half, &part);
        part = half;
        half.covers = halved(part.covers);
    }
    pyramid_halve(out, &part);
    return NAVPACK_OK;
}
