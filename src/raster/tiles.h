/* A pyramid cut into square tiles, so that a view reads little more than it shows. */
#ifndef RASTER_TILES_H
#define RASTER_TILES_H

#include "base/checksum.h"
#include "raster/pyramid.h"

/* Tiles at the right and the bottom edge may be smaller. */
enum { TILE_SIDE = 64 };

typedef struct tiled {
    digest name;
    image shape; /* of level 0 */
    int levels;
} tiled;

/* Neighbours in one row of a level's tiles. Their pixels follow one another, tile by tile. */
typedef struct tile_run {
    int level, row, column, count;
} tile_run;

/* The part of its level that a run covers. */
area tile_run_area(const tiled *raster, tile_run run);
size_t tile_run_bytes(const tiled *raster, tile_run run);

/* Of the run's first tile. Tiles are numbered level by level, and row by row. */
uint64_t tile_run_number(const tiled *raster, tile_run run);

static inline tile_run tile_run_single(tile_run run, int place)
{
    return (tile_run){run.level, run.row, run.column + place, 1};
}

static inline uint64_t tiles_count(const tiled *raster)
{
    return tile_run_number(raster, (tile_run){.level = raster->levels});
}

/* Moves a run of one to the tile with the next number. False after the last. */
bool tiles_advance(const tiled *raster, tile_run *at);

/* Copies a run out of the levels. */
void tiles_cut(const tiled *raster, const pyramid *levels, tile_run run, uint8_t *out);

#endif
