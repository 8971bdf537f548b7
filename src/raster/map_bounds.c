#include "raster/map_bounds.h"

#include <math.h>

/* Narrower bounds would scale points beyond the range of a float. */
#define MIN_EXTENT 1e-30

navpack_status map_bounds_make(const double edges[4], map_bounds *out, navpack_error *error)
{
    *out = (map_bounds){point_saturate(edges[0]), point_saturate(edges[1]),
                        point_saturate(edges[2]), point_saturate(edges[3])};
    if (!isfinite(edges[0] + edges[1] + edges[2] + edges[3]) ||
        fabs(out->right - out->left) < MIN_EXTENT || fabs(out->bottom - out->top) < MIN_EXTENT)
        return FAIL_DATA(error, "they enclose no area; expected [left, top, right, bottom]");
    return NAVPACK_OK;
}

navpack_status map_bounds_read(const value *bounds, map_bounds *out, navpack_error *error)
{
    double edges[4];
    if (!value_is(bounds, VALUE_LIST) || bounds->count != COUNT_OF(edges))
        return FAIL_DATA(error, "expected four numbers: [left, top, right, bottom]");
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        TRY(value_finite(bounds->items[i], &edges[i], error));
    return map_bounds_make(edges, out, error);
}

float map_bounds_heading(const map_bounds *image_edges, double degrees)
{
    const double radians = fmod(degrees, 360) * (M_PI / 180);
    return wrap_angle(
        atan2(sin(radians) / image_edges->right, -cos(radians) / image_edges->bottom));
}

affine map_bounds_apply(const map_bounds *edges, int size, point *points, size_t count)
{
    const double width = edges->right - edges->left, height = edges->bottom - edges->top;
    for (size_t i = 0; i < count; i++) {
        const double x = points[i].row, y = points[i].column;
        /* Skip the scaling if the bounds are as large as the canvas, because a rounding error could
         * move a point into another pixel. */
        points[i].row =
            point_saturate(height == size ? y - edges->top : (y - edges->top) * size / height);
        points[i].column =
            point_saturate(width == size ? x - edges->left : (x - edges->left) * size / width);
    }
    return (affine){.row = {0, size / height, 0 - edges->top * size / height},
                    .column = {size / width, 0, 0 - edges->left * size / width}};
}
