/* An image in memory, and what all the image decoders share. */
#ifndef CODEC_IMAGE_H
#define CODEC_IMAGE_H

#include "base/error.h"

/* The advice in an error about an image format that navpack does not read. */
#define IMAGE_FORMAT_REMEDY                                                                        \
    "convert it, or from Python pass a Pillow image, PIL.Image.open(file), instead"

/* Rows of 8-bit grey, RGB or RGBA pixels, with no padding between rows. When this struct holds a
 * layer's values, `channels` is the number of bytes per pixel. */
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

/* Fails if the size exceeds the image limits. Call it on a file's header, before allocating
 * pixels. */
MUST_USE navpack_status image_check_size(size_t width, size_t height, navpack_error *error);

/* Converts `count` pixels between 1, 3 and 4 channels. Colour becomes grey as in Pillow's mode "L".
 * Alpha is dropped, or added as opaque. */
void image_convert_channels(uint8_t *out, int out_channels, const uint8_t *in, int in_channels,
                            size_t count);

#endif
