/* Validates a PNG file without decoding its pixels. Callers add the file's name to errors. */
#ifndef CODEC_PNG_FILE_H
#define CODEC_PNG_FILE_H

#include "base/error.h"

/* A PNG file whose structure and checksums have been verified. */
typedef struct png_file {
    span bytes;
    int width;
    int height;
    int bit_depth;
    int colour_type;
    bool interlaced;
    bool has_transparency;     /* it has a tRNS chunk */
    bool has_unexpected_chunk; /* it has an unknown critical chunk, or a second IHDR */
    size_t data_start;         /* offset of the first IDAT chunk */
    size_t data_bytes;         /* total size of the data in all IDAT chunks */
} png_file;

/* Checks the header, the size limits and every chunk's CRC. `*out` refers to `bytes`, uncopied. */
MUST_USE navpack_status png_file_inspect(span bytes, png_file *out, navpack_error *error);

#endif
