/* An image pyramid: level 0 is a map at its original size, and each further level is half as large,
 * down to one pixel. A view that shrinks the map reads the level closest to its own scale, so its
 * cost depends on the view's size and not on the map's. */
#ifndef RASTER_PYRAMID_H
#define RASTER_PYRAMID_H

#include "base/buffer.h"
#include "raster/area.h"

enum { MAX_LEVELS = 16 };

static inline image pyramid_level_shape(const image *full, int level)
{
    return (image){((full->width - 1) >> level) + 1, ((full->height - 1) >> level) + 1,
                   full->channels, NULL};
}

int pyramid_level_count(const image *full);

/* Averages blocks of 2 x 2 pixels, rounding halves up. An odd last row or column is counted twice.
 * `in` must start at an even row and column, and `out` must cover that area halved. The two may
 * start at the same address. */
void pyramid_halve(const region *out, const region *in);

/* Zero it to start. */
typedef struct pyramid {
    image levels[MAX_LEVELS];
    buffer smaller; /* holds the pixels of all levels after the first */
} pyramid;

/* Computes the first `count` levels. Level 0 points to the pixels of `full`, without copying. */
MUST_USE navpack_status pyramid_make(pyramid *out, const image *full, int count,
                                     navpack_error *error);

/* Computes only the area of one level that `out` covers, from the corresponding pixels of
 * `full`. */
MUST_USE navpack_status pyramid_make_part(const region *out, const image *full, int level,
                                          buffer *scratch, navpack_error *error);

#endif
