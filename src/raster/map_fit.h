/* The ways to fit a map of any aspect ratio onto the square canvas. */
#ifndef RASTER_MAP_FIT_H
#define RASTER_MAP_FIT_H

#include "codec/image.h"
#include "raster/affine.h"

typedef enum map_fit {
    FIT_STRETCH, /* the map is stretched to fill the canvas */
    FIT_PAD,     /* the map keeps its aspect ratio, and its longer side fills the canvas */
    FIT_NATIVE,  /* like FIT_PAD, and the pack also stores the map at its original size */
} map_fit;

#define MAP_FIT_NAMES ((const char *const[]){"stretch", "pad", "native", NULL})

/* Returns the position on the canvas of the map's bottom right corner. The map's top left corner is
 * always at (0, 0). */
static inline point map_fit_corner(map_fit fit, double width, double height, int size)
{
    const double longer = MAX(width, height);
    return fit == FIT_STRETCH ? (point){size, size}
                              : (point){height == longer ? size : height * size / longer,
                                        width == longer ? size : width * size / longer};
}

/* Returns a transform that applies `to_canvas`, and then converts canvas pixels to pixels of
 * `raster`. The raster is a layer or an original-size map, and covers the same ground as the map on
 * the canvas. `corner` holds the result of map_fit_corner, or is empty if the map fills the
 * canvas. */
static inline affine map_fit_to_raster(const affine *to_canvas, span corner, const image *raster,
                                       int size)
{
    const point end = corner.size ? *(const point *)corner.data : (point){size, size};
    const affine scale = affine_scaling(raster->height / end.row, raster->width / end.column);
    return affine_then(to_canvas, &scale);
}

#endif
