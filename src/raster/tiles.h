/* The geometry of a pyramid that is cut into square tiles, so that a view reads little more than it
 * shows. pack/tile_file.h stores the tiles. */
#ifndef RASTER_TILES_H
#define RASTER_TILES_H

#include "base/checksum.h"
#include "raster/pyramid.h"

/* Tiles at the right and the bottom edge may be smaller. */
enum { TILE_SIDE = 64 };

/* Describes a tiled map or layer. It holds no pixels. */
typedef struct tiled {
    digest name; /* of its tile file */
    image shape; /* of level 0 */
    int levels;
} tiled;

/* `count` adjacent tiles in one row of one level. `row` and `column` count tiles. In memory, all of
 * one tile's pixels come before the next tile's. */
typedef struct tile_run {
    int level, row, column, count;
} tile_run;

/* Returns the pixels of its level that a run covers. */
area tile_run_area(const tiled *raster, tile_run run);
size_t tile_run_bytes(const tiled *raster, tile_run run);

/* Returns the number of the run's first tile. Tiles are numbered level by level, and row by row
 * within a level. */
uint64_t tile_run_number(const tiled *raster, tile_run run);

/* Returns tile `index` of a run, as a run of one tile. */
static inline tile_run tile_run_single(tile_run run, int index)
{
    return (tile_run){run.level, run.row, run.column + index, 1};
}

static inline uint64_t tiles_count(const tiled *raster)
{
    return tile_run_number(raster, (tile_run){.level = raster->levels});
}

/* Advances a run of one tile to the tile with the next number. Returns false after the last
 * tile. */
bool tiles_advance(const tiled *raster, tile_run *tile);

/* Copies a run's pixels from the pyramid to `out`, tile by tile. */
void tiles_cut(const tiled *raster, const pyramid *levels, tile_run run, uint8_t *out);

#endif
