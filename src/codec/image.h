/* Pixels in memory. */
#ifndef CODEC_IMAGE_H
#define CODEC_IMAGE_H

#include "base/error.h"

/* What to do about an image file in a format that navpack does not read. */
#define IMAGE_FORMAT_REMEDY                                                                        \
    "convert it, or from Python give a Pillow image, PIL.Image.open(file), in its place"

/* Rows of 8-bit pixels with no gaps: grey, RGB or RGBA. For a layer, `channels` counts the bytes of
 * one pixel's values. */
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

/* Refuses a file whose header claims a size past the limits. */
MUST_USE navpack_status image_check_size(size_t width, size_t height, navpack_error *error);

/* Converts `count` pixels between 1, 3 and 4 channels. Grey is Pillow's mode L. */
void image_convert_channels(uint8_t *out, int out_channels, const uint8_t *in, int in_channels,
                            size_t count);

#endif
