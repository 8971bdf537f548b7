/* Where a dataset's maps and tile files are. Each is named by its checksum, which a sample's cell
 * holds. There are two kinds of storage: a pack's files, and the single sample that is prepared for
 * inference. */
#ifndef PACK_STORAGE_H
#define PACK_STORAGE_H

#include "pack/map_file.h"
#include "pack/tile_file.h"

/* One thread's buffers and open file, for any storage. Zero it to start. */
typedef struct storage_reader {
    map_scratch maps;
    tile_reader tiles;
} storage_reader;

/* Releases what an idle thread should not hold. The reader stays usable. */
void storage_reader_release(storage_reader *reader);
void storage_reader_free(storage_reader *reader);

typedef struct storage {
    const manifest *pack; /* NULL if the rasters are not in files */

    /* Reads and verifies a whole map, which has the shape that settings_map_shape gives. `verified`
     * is as for map_file_read. */
    navpack_status (*read_map)(const struct storage *self, storage_reader *reader, digest name,
                               file_stamp *verified, pixel_target to, navpack_error *error);

    /* Reads and verifies tiles of a map or a layer. */
    navpack_status (*read_tiles)(const struct storage *self, storage_reader *reader,
                                 const tiled *raster, tile_run run, uint8_t *out,
                                 navpack_error *error);
} storage;

storage storage_of_pack(const manifest *pack);

#endif
