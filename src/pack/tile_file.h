/* Writes and reads tile files. A tile file holds a layer, or a map at its original size, cut into
 * tiles. Each tile's checksum also covers the file's name and the tile's number, so a tile can be
 * verified without reading the rest of the file. */
#ifndef PACK_TILE_FILE_H
#define PACK_TILE_FILE_H

#include "pack/manifest.h"
#include "raster/tiles.h"

#define TILES_FOLDER "tiles"

/* The file starts with a safetensors header of this size. Then comes the index, with a tile_entry
 * for each tile and a final entry that marks the end of the last tile. The tiles come last. */
enum { TILE_HEADER_BYTES = 256 };

typedef struct tile_entry {
    uint64_t start; /* byte offset from the end of the index */
    uint64_t checksum;
} tile_entry;

/* These two describe the tile file that a cell refers to. A map has every pyramid level; a layer
 * has only level 0. */
tiled tiled_map(const pack_settings *settings, const tile_file_ref *file);
tiled tiled_layer(const layer_form *form, const tile_file_ref *file);

MUST_USE navpack_status tile_file_path(file_path *out, const char *data_folder, digest name,
                                       navpack_error *error);

/* Replaces the contents of `out` with a tile file of the first `level_count` levels, and sets
 * `name` to the file's name. */
MUST_USE navpack_status tile_file_make(const pyramid *levels, int level_count, bool compressed,
                                       buffer *out, digest *name, navpack_error *error);

/* One thread's state for reading tiles. It keeps the most recent file open. Zero it to start. */
typedef struct tile_reader {
    bool is_open;
    int fd;
    digest name;   /* of the open file */
    uint64_t size; /* of the open file */
    buffer index;  /* the index entries last read */
    buffer stored; /* bytes as the file has them, before decompression */
    struct libdeflate_decompressor *inflater;
} tile_reader;

/* Closes the open file. The reader stays usable. */
void tile_reader_release(tile_reader *reader);
void tile_reader_free(tile_reader *reader);

/* Reads and verifies a run of tiles. `out` must have room for tile_run_bytes(raster, run). */
MUST_USE navpack_status tile_file_read(const manifest *pack, tile_reader *reader,
                                       const tiled *raster, tile_run run, uint8_t *out,
                                       navpack_error *error);

/* Checks every byte of the file. */
MUST_USE navpack_status tile_file_verify(const manifest *pack, tile_reader *reader,
                                         const tiled *raster, buffer *scratch,
                                         navpack_error *error);

/* These two are private to the tile file's reader and writer. */
uint64_t tile_checksum(digest name, uint64_t number, span stored);
void tile_file_header(uint64_t tiles, uint64_t tile_bytes, buffer *out);

#endif
