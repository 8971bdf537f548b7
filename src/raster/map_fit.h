/* How a map of any shape lies on the square canvas. */
#ifndef RASTER_MAP_FIT_H
#define RASTER_MAP_FIT_H

#include "codec/image.h"
#include "raster/affine.h"

typedef enum map_fit {
    FIT_STRETCH, /* it fills the canvas */
    FIT_PAD,     /* its longer side does, at one scale for both axes */
    FIT_NATIVE,  /* the same, and its own pixels are kept too */
} map_fit;

#define MAP_FIT_NAMES ((const char *const[]){"stretch", "pad", "native", NULL})

/* The bottom right corner of a map with these sides. Its top left is the canvas's. */
static inline point map_fit_corner(map_fit fit, double width, double height, int size)
{
    const double longer = MAX(width, height);
    return fit == FIT_STRETCH ? (point){size, size}
                              : (point){height == longer ? size : height * size / longer,
                                        width == longer ? size : width * size / longer};
}

/* Continues `to_canvas` to the pixels of a raster which covers the same ground as
 * the map. `corner` holds the result of map_fit_corner, or is empty if the map fills the canvas. */
static inline affine map_fit_to_raster(const affine *to_canvas, span corner, const image *raster,
                                       int size)
{
    const point end = corner.size ? *(const point *)corner.data : (point){size, size};
    const affine scale = affine_scaling(raster->height / end.row, raster->width / end.column);
    return affine_then(to_canvas, &scale);
}

#endif
