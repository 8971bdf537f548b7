/* A tile file: a map at its own size, or a layer. Each tile has a checksum that binds it to the
 * file's name and to its own place, so that reading one needs nothing else of the file. */
#ifndef PACK_TILE_FILE_H
#define PACK_TILE_FILE_H

#include "pack/manifest.h"
#include "raster/tiles.h"

#define TILES_FOLDER "tiles"

/* A header of a fixed size, a row of the index for each tile and one more, and then the tiles. */
enum { TILE_HEADER_BYTES = 256 };

typedef struct tile_entry {
    uint64_t start; /* from the end of the index */
    uint64_t checksum;
} tile_entry;

/* What a cell names. A map has all its levels, and a layer only the first. */
tiled tiled_map(const pack_settings *settings, const tiles_name *file);
tiled tiled_layer(const layer_form *form, const tiles_name *file);

MUST_USE navpack_status tile_file_path(file_path *out, const char *data_folder, digest name,
                                       navpack_error *error);

/* Replaces `out` with the file of the first `level_count` levels, and gives its name. */
MUST_USE navpack_status tile_file_make(const pyramid *levels, int level_count, bool compressed,
                                       buffer *out, digest *name, navpack_error *error);

/* For one thread. It keeps the last file open. Zero it to start. */
typedef struct tile_reader {
    bool is_open;
    int fd;
    digest name;
    uint64_t size;
    buffer index;
    buffer stored;
    struct libdeflate_decompressor *inflater;
} tile_reader;

/* Closes its file. The reader stays usable. */
void tile_reader_rest(tile_reader *in);
void tile_reader_free(tile_reader *in);

/* Reads and checks tile_run_bytes. */
MUST_USE navpack_status tile_file_read(const manifest *pack, tile_reader *in, const tiled *raster,
                                       tile_run run, uint8_t *out, navpack_error *error);

/* Checks every byte of the file. */
MUST_USE navpack_status tile_file_verify(const manifest *pack, tile_reader *in, const tiled *raster,
                                         buffer *scratch, navpack_error *error);

/* For tile_file_read.c and tile_file_write.c. */
uint64_t tile_checksum(digest name, uint64_t number, span stored);
void tile_file_header(uint64_t tiles, uint64_t tile_bytes, buffer *out);

#endif
