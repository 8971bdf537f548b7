/* A map file: one tensor, of pixels or of a PNG file's bytes, named by its own checksum. */
#ifndef PACK_MAP_FILE_H
#define PACK_MAP_FILE_H

#include "codec/image.h"
#include "pack/manifest.h"
#include "pack/verified_cache.h"
#include "raster/pixels.h"

#define MAPS_FOLDER "maps"
#define TENSOR_FILE_SUFFIX ".safetensors"

/* A map file in two parts. Its header is in a buffer of the caller's. */
typedef struct map_contents {
    span parts[2];
    digest name;
} map_contents;

MUST_USE navpack_status map_file_of_pixels(const image *picture, buffer *header, map_contents *out,
                                           navpack_error *error);
MUST_USE navpack_status map_file_of_png(span png, buffer *header, map_contents *out,
                                        navpack_error *error);

/* Of a file that is named by a digest. `kind` is its folder, such as MAPS_FOLDER. */
MUST_USE navpack_status named_file_path(file_path *out, const char *data_folder, const char *kind,
                                        digest name, navpack_error *error);

/* One thread's working memory. Zero it to start. */
typedef struct map_scratch {
    buffer file;
    buffer decoder;
} map_scratch;

void map_scratch_free(map_scratch *scratch);

/* With no `verified`, it is checked every time. */
MUST_USE navpack_status map_file_read(const manifest *pack, verified_cache *verified, digest name,
                                      map_scratch *scratch, pixel_target to, navpack_error *error);

#endif
