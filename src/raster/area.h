/* Rectangles of pixels. An `area` is only the coordinates; a `region` also has the pixels. */
#ifndef RASTER_AREA_H
#define RASTER_AREA_H

#include "codec/image.h"

/* Covers the rows [top, bottom) and the columns [left, right). */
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

/* The pixels of one area of a larger picture. */
typedef struct region {
    area covers;
    uint8_t *pixels; /* the pixel at the area's top left corner */
    size_t stride;   /* bytes from one row to the next, which may include a gap */
    size_t pixel_bytes;
} region;

/* Returns a region with no gaps between its rows. */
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

/* `row` and `column` are coordinates in the larger picture. */
static inline uint8_t *region_at(const region *part, int row, int column)
{
    return part->pixels + (size_t)(row - part->covers.top) * part->stride +
           (size_t)(column - part->covers.left) * part->pixel_bytes;
}

/* Copies the pixels in the overlap of two regions. The overlap must not be empty. */
static inline void region_copy(const region *to, const region *from)
{
    const area overlap = area_overlap(to->covers, from->covers);
    const size_t bytes = (size_t)(overlap.right - overlap.left) * to->pixel_bytes;
    for (int row = overlap.top; row < overlap.bottom; row++)
        memcpy(region_at(to, row, overlap.left), region_at(from, row, overlap.left), bytes);
}

#endif
