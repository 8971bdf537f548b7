/* The framing of a PNG chunk: length, type, data, checksum. */
#ifndef CODEC_PNG_CHUNK_H
#define CODEC_PNG_CHUNK_H

#include <string.h>

#include "base/common.h"

enum { CHUNK_TYPE_AT = 4, CHUNK_DATA_AT = 8, CHUNK_OVERHEAD = 12 };
enum {
    COLOUR_GREY = 0,
    COLOUR_RGB = 2,
    COLOUR_PALETTE = 3,
    COLOUR_GREY_ALPHA = 4,
    COLOUR_RGBA = 6
};

static inline uint32_t chunk_number(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline bool chunk_is(const uint8_t *chunk, const char *type)
{
    return memcmp(chunk + CHUNK_TYPE_AT, type, 4) == 0;
}

#endif
