#include "raster/mask.h"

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

void mask_runs_expand(span runs, int size, uint8_t *out)
{
    const mask_run *run = runs.data;
    memset(out, 0, (size_t)size * (size_t)size);
    for (size_t i = 0; i < runs.size / sizeof *run; i++)
        memset(out + run[i].start, 1, (size_t)run[i].length);
}

void mask_runs_patches(span runs, int size, int patch, uint8_t *out)
{
    const mask_run *run = runs.data;
    const int side = size / patch;
    memset(out, 0, (size_t)side * (size_t)side);
    for (size_t i = 0; i < runs.size / sizeof *run; i++) {
        const int row = run[i].start / size / patch, column = run[i].start % size;
        for (int at = column / patch; at * patch < column + run[i].length; at++)
            out[row * side + at] = 1;
    }
}
