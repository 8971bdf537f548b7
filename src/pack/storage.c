#include "pack/storage.h"

/* Decoding a map needs about as much memory as the map itself. An idle thread frees that memory if
 * it is more than this. */
#define MAX_IDLE_SCRATCH (8 * MIB)

void storage_reader_release(storage_reader *reader)
{
    tile_reader_release(&reader->tiles);
    if (reader->maps.file.capacity + reader->maps.decoder.capacity > MAX_IDLE_SCRATCH)
        map_scratch_free(&reader->maps);
}

void storage_reader_free(storage_reader *reader)
{
    map_scratch_free(&reader->maps);
    tile_reader_free(&reader->tiles);
}

static navpack_status read_map(const storage *self, storage_reader *reader, digest name,
                               file_stamp *verified, pixel_target to, navpack_error *error)
{
    return map_file_read(self->pack, verified, name, &reader->maps, to, error);
}

static navpack_status read_tiles(const storage *self, storage_reader *reader, const tiled *raster,
                                 tile_run run, uint8_t *out, navpack_error *error)
{
    return tile_file_read(self->pack, &reader->tiles, raster, run, out, error);
}

storage storage_of_pack(const manifest *pack)
{
    return (storage){pack, read_map, read_tiles};
}
