/* A rectangle of pixels. */
#ifndef RASTER_AREA_H
#define RASTER_AREA_H

#include "codec/image.h"

/* The rows from `top` up to `bottom`, and the columns from `left` up to `right`. */
typedef struct area {
    int top, left, bottom, right;
} area;

static inline area area_of(const image *picture)
{
    return (area){0, 0, picture->height, picture->width};
}

static inline area area_overlap(area a, area b)
{
    return (area){MAX(a.top, b.top), MAX(a.left, b.left), MIN(a.bottom, b.bottom),
                  MIN(a.right, b.right)};
}

/* Pixels that stand for an area of some larger picture. Rows may have gaps between them. */
typedef struct region {
    area covers;
    uint8_t *pixels;
    size_t stride;
    size_t pixel_bytes;
} region;

static inline region region_packed(area covers, uint8_t *pixels, int pixel_bytes)
{
    return (region){covers, pixels, (size_t)(covers.right - covers.left) * (size_t)pixel_bytes,
                    (size_t)pixel_bytes};
}

static inline region region_of(const image *picture)
{
    return region_packed(area_of(picture), picture->pixels, picture->channels);
}

static inline size_t region_bytes(const region *part)
{
    return (size_t)(part->covers.bottom - part->covers.top) * part->stride;
}

static inline uint8_t *region_at(const region *part, int row, int column)
{
    return part->pixels + (size_t)(row - part->covers.top) * part->stride +
           (size_t)(column - part->covers.left) * part->pixel_bytes;
}

/* Copies the pixels that both cover, of which there must be some. */
static inline void region_copy(const region *to, const region *from)
{
    const area both = area_overlap(to->covers, from->covers);
    const size_t bytes = (size_t)(both.right - both.left) * to->pixel_bytes;
    for (int row = both.top; row < both.bottom; row++)
        memcpy(region_at(to, row, both.left), region_at(from, row, both.left), bytes);
}

#endif
