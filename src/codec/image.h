/* PNG files to pixels and back. Callers add the file's name to errors. */
#ifndef CODEC_IMAGE_H
#define CODEC_IMAGE_H

#include "base/buffer.h"

/* Rows of 8-bit pixels with no gaps: grey, RGB or RGBA. */
typedef struct image {
    int width;
    int height;
    int channels;
    uint8_t *pixels;
} image;

static inline size_t image_bytes(const image *picture)
{
    return (size_t)picture->width * (size_t)picture->height * (size_t)picture->channels;
}

/* A PNG file whose structure and checksums are sound. */
typedef struct png_file {
    span bytes;
    int width;
    int height;
    int bit_depth;
    int colour_type;
    bool interlaced;
    bool has_transparency; /* a tRNS chunk */
    size_t data_start;     /* where the first IDAT chunk starts */
    size_t data_bytes;     /* in all IDAT chunks */
} png_file;

/* Checks the header, the limits and every chunk's checksum, without decoding. */
MUST_USE navpack_status png_file_inspect(span bytes, png_file *out, navpack_error *error);

/* Decodes into `out`, which has the file's size and 1, 3 or 4 channels. Alpha is dropped and not
 * composited, gamma is ignored, and 16-bit samples keep their high byte. */
MUST_USE navpack_status png_file_decode(const png_file *file, const image *out, buffer *scratch,
                                        navpack_error *error);

/* The same through libpng alone: the path for unusual files, and the fast path's oracle. */
MUST_USE navpack_status png_file_decode_any(const png_file *file, const image *out, buffer *scratch,
                                            navpack_error *error);

/* Appends a PNG file to `out`. */
MUST_USE navpack_status png_file_encode(const image *picture, buffer *out, navpack_error *error);

/* Converts `count` pixels between 1, 3 and 4 channels. Grey is Pillow's mode L. */
void image_convert_channels(uint8_t *out, int out_channels, const uint8_t *in, int in_channels,
                            size_t count);

#endif
