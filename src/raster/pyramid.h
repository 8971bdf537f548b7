/* A map at its own size, at half that, and so on down to one pixel. A view that shrinks the map
 * reads the level nearest its own scale, so that its cost follows its own size. */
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

/* Averages blocks of 2 by 2 pixels, rounding halves up. An odd last row or column counts twice.
 * `in` starts at an even row and column, and `out` covers half of it. They may share their start.
 */
void pyramid_halve(const region *out, const region *in);

/* Zero it to start. */
typedef struct pyramid {
    image levels[MAX_LEVELS];
    buffer smaller;
} pyramid;

/* Makes the first `count` levels. Level 0 is `full` itself, not a copy. */
MUST_USE navpack_status pyramid_make(pyramid *out, const image *full, int count,
                                     navpack_error *error);

/* Fills `out` with its part of a level, made from only the pixels of `full` that lie below it. */
MUST_USE navpack_status pyramid_make_part(const region *out, const image *full, int level,
                                          buffer *scratch, navpack_error *error);

#endif
