/* Pixels in memory. */
#ifndef CODEC_IMAGE_H
#define CODEC_IMAGE_H

#include "base/common.h"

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

/* Converts `count` pixels between 1, 3 and 4 channels. Grey is Pillow's mode L. */
void image_convert_channels(uint8_t *out, int out_channels, const uint8_t *in, int in_channels,
                            size_t count);

#endif
