/* Reads a pack's maps and layers whole, one at a time, for the commands that look at a pack. */
#ifndef DATASET_RASTERS_H
#define DATASET_RASTERS_H

#include "dataset/tile_cache.h"

/* Set `pack`, and zero the rest. */
typedef struct raster_reader {
    const manifest *pack;
    storage_reader files;
    tile_cache *tiles;
    buffer pixels, scratch;
    hash_map checksum_slots; /* maps a PNG map's name to its index + 1 in `checksums` */
    buffer checksums;        /* of digest */
} raster_reader;

/* These read the map at the canvas's size, and a tile file at its full size. The pixels are valid
 * until the next call. */
MUST_USE navpack_status rasters_read_map(raster_reader *reader, digest name, image *out,
                                         navpack_error *error);
MUST_USE navpack_status rasters_read_tiles(raster_reader *reader, tiled raster, image *out,
                                           navpack_error *error);

/* Gives a checksum of a map's pixels, which is the same whether they are stored raw or as PNG. */
MUST_USE navpack_status rasters_map_checksum(raster_reader *reader, digest name, digest *out,
                                             navpack_error *error);

void rasters_free(raster_reader *reader);

#endif
