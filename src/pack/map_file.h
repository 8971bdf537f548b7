/* Writes and reads map files. A map file is a safetensors file with one tensor, which holds either
 * raw pixels or the bytes of a PNG. The file is named after its own checksum. */
#ifndef PACK_MAP_FILE_H
#define PACK_MAP_FILE_H

#include "codec/image.h"
#include "os/file.h"
#include "pack/manifest.h"
#include "raster/pixels.h"

#define MAPS_FOLDER "maps"
#define TENSOR_FILE_SUFFIX ".safetensors"

/* Every map file's header has this size, so its pixels start aligned and need no parsing. */
enum { MAP_HEADER_BYTES = 128 };

/* A map file that is ready to be written. Its parts point into the caller's memory. */
typedef struct map_contents {
    span parts[2]; /* the safetensors header, and the tensor's bytes */
    digest name;
} map_contents;

/* These two write the safetensors header into `header`, and compute the file's name. */
MUST_USE navpack_status map_file_of_pixels(const image *picture, buffer *header, map_contents *out,
                                           navpack_error *error);
MUST_USE navpack_status map_file_of_png(span png, buffer *header, map_contents *out,
                                        navpack_error *error);

/* Sets `out` to the path of a map or tile file. `kind` is MAPS_FOLDER or TILES_FOLDER. */
MUST_USE navpack_status named_file_path(file_path *out, const char *data_folder, const char *kind,
                                        digest name, navpack_error *error);

/* One thread's working memory. Zero it to start. */
typedef struct map_scratch {
    buffer file;
    buffer decoder;
} map_scratch;

void map_scratch_free(map_scratch *scratch);

/* Returns a hash of a file's inode, size and timestamps, which changes whenever the file does.
 * Returns 0 if the file changed so recently that another change might not show in them. */
uint64_t map_file_stamp(const file_info *info);

/* The stamp that a file had when it last passed its checksum, or 0. Threads may share it. */
typedef _Atomic uint64_t file_stamp;

/* Reads a map's pixels into `to`, and verifies the file's checksum. A raw map is not verified again
 * if `verified` shows that its file has not changed since it last passed. `verified` may be
 * NULL. */
MUST_USE navpack_status map_file_read(const manifest *pack, file_stamp *verified, digest name,
                                      map_scratch *scratch, pixel_target to, navpack_error *error);

#endif
