#include "raster/tiles.h"

static int tiles_along(int pixels)
{
    return DIVIDE_UP(pixels, TILE_SIDE);
}

area tile_run_area(const tiled *raster, tile_run run)
{
    const image level = pyramid_level_shape(&raster->shape, run.level);
    return area_overlap(area_of(&level),
                        (area){run.row * TILE_SIDE, run.column * TILE_SIDE,
                               (run.row + 1) * TILE_SIDE, (run.column + run.count) * TILE_SIDE});
}

size_t tile_run_bytes(const tiled *raster, tile_run run)
{
    const region whole = region_packed(tile_run_area(raster, run), NULL, raster->shape.channels);
    return region_bytes(&whole);
}

uint64_t tile_run_number(const tiled *raster, tile_run run)
{
    int number = run.column;
    for (int i = 0; i <= run.level; i++) {
        const image level = pyramid_level_shape(&raster->shape, i);
        number += tiles_along(level.width) * (i < run.level ? tiles_along(level.height) : run.row);
    }
    return (uint64_t)number;
}

bool tiles_advance(const tiled *raster, tile_run *tile)
{
    const image level = pyramid_level_shape(&raster->shape, tile->level);
    if (++tile->column == tiles_along(level.width))
        *tile = (tile_run){tile->level, tile->row + 1, 0, 1};
    if (tile->row == tiles_along(level.height))
        *tile = (tile_run){tile->level + 1, 0, 0, 1};
    return tile->level < raster->levels;
}

void tiles_cut(const tiled *raster, const pyramid *levels, tile_run run, uint8_t *out)
{
    const region level = region_of(&levels->levels[run.level]);
    for (int i = 0; i < run.count; i++) {
        const region tile = region_packed(tile_run_area(raster, tile_run_single(run, i)), out,
                                          raster->shape.channels);
        region_copy(&tile, &level);
        out += region_bytes(&tile);
    }
}
