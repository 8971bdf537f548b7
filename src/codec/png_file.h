/* Checks a PNG file without decoding it. Callers add the file's name to errors. */
#ifndef CODEC_PNG_FILE_H
#define CODEC_PNG_FILE_H

#include "base/error.h"

/* A PNG file whose structure and checksums are sound. */
typedef struct png_file {
    span bytes;
    int width;
    int height;
    int bit_depth;
    int colour_type;
    bool interlaced;
    bool has_transparency; /* a tRNS chunk */
    bool has_odd_chunk;    /* a critical one that is unknown, or a second header */
    size_t data_start;     /* where the first IDAT chunk starts */
    size_t data_bytes;     /* in all IDAT chunks */
} png_file;

/* Checks the header, the limits and every chunk's checksum, without decoding. */
MUST_USE navpack_status png_file_inspect(span bytes, png_file *out, navpack_error *error);

#endif
