/* The layout of a PNG chunk (length, type, data, CRC), and the colour types of the PNG header. */
#ifndef CODEC_PNG_CHUNK_H
#define CODEC_PNG_CHUNK_H

#include <string.h>

#include "base/common.h"

enum { CHUNK_TYPE_OFFSET = 4, CHUNK_DATA_OFFSET = 8, CHUNK_OVERHEAD = 12 };
enum {
    COLOUR_GREY = 0,
    COLOUR_RGB = 2,
    COLOUR_PALETTE = 3,
    COLOUR_GREY_ALPHA = 4,
    COLOUR_RGBA = 6
};

/* Reads a big-endian 32-bit number. At the start of a chunk, that is the length of its data. */
static inline uint32_t chunk_number(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static inline bool chunk_is(const uint8_t *chunk, const char *type)
{
    return memcmp(chunk + CHUNK_TYPE_OFFSET, type, 4) == 0;
}

#endif
