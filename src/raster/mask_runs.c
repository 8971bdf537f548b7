/* Checks, counts and expands the runs of a mask. */
#include "raster/mask.h"

#include <assert.h>

bool mask_runs_valid(span runs, int size)
{
    const mask_run *run = runs.data;
    for (size_t i = 0; i < runs.size / sizeof *run; i++) {
        if (run[i].start < 0 || run[i].start >= size * size || run[i].length <= 0 ||
            run[i].length > size - run[i].start % size)
            return false;
    }
    return true;
}

uint64_t mask_runs_pixels(span runs)
{
    const mask_run *run = runs.data;
    uint64_t pixels = 0;
    for (size_t i = 0; i < runs.size / sizeof *run; i++)
        pixels += (uint64_t)run[i].length;
    return pixels;
}

/* Sets `count` pixels of one row, starting at `column`, at the indices that `walk` moves them
 * to. */
static void set_pixels(uint8_t *out, pixel_walk walk, int row, int column, int count)
{
    uint8_t *first = out + walk.origin + row * walk.down + column * walk.across;
    if (walk.across == 1 || walk.across == -1) {
        memset(walk.across > 0 ? first : first - (count - 1), 1, (size_t)count);
        return;
    }
    for (int i = 0; i < count; i++)
        first[i * walk.across] = 1;
}

void mask_runs_expand(span runs, int size, orientation change, uint8_t *out)
{
    const mask_run *run = runs.data;
    const pixel_walk walk = orientation_walk(change, size);
    for (size_t i = 0; i < runs.size / sizeof *run; i++)
        set_pixels(out, walk, run[i].start / size, run[i].start % size, run[i].length);
}

void mask_runs_patches(span runs, int size, int patch, orientation change, uint8_t *out)
{
    const mask_run *run = runs.data;
    assert(size % patch == 0);
    const int side = size / patch;
    const pixel_walk walk = orientation_walk(change, side);
    memset(out, 0, (size_t)side * (size_t)side);
    for (size_t i = 0; i < runs.size / sizeof *run; i++) {
        const int column = run[i].start % size, first = column / patch;
        set_pixels(out, walk, run[i].start / size / patch, first,
                   (column + run[i].length - 1) / patch - first + 1);
    }
}
