#include "raster/frame.h"

void frame_set_map(frame *ground, int width, int height)
{
    ground->has_map = true;
    ground->width = width;
    ground->height = height;
}

bool frame_shapes_differ(double a, double b)
{
    return MAX(a / b, b / a) > 1.1 + 1e-9;
}

static void take_shape_of_bounds(frame *ground)
{
    ground->width = fabs(ground->bounds.right - ground->bounds.left);
    ground->height = fabs(ground->bounds.bottom - ground->bounds.top);
}

navpack_status frame_add_layer(frame *ground, int width, int height, navpack_error *error)
{
    if (!ground->has_map && ground->has_bounds)
        take_shape_of_bounds(ground);
    if (ground->width == 0) {
        ground->width = width;
        ground->height = height;
    }
    if (!ground->has_map && !ground->has_bounds &&
        (width != ground->width || height != ground->height))
        return FAIL_DATA(error,
                         "it is %dx%d and another layer %gx%g, so with no image it is unclear "
                         "whose pixels the points count; give \"bounds\"",
                         width, height, ground->width, ground->height);

    const double layer_ratio = (double)width / height, frame_ratio = ground->width / ground->height;
    if (!frame_shapes_differ(layer_ratio, frame_ratio))
        return NAVPACK_OK;
    if (fabs(layer_ratio * frame_ratio - 1) < 0.02)
        return FAIL_DATA(error,
                         "it is %d wide and %d high, but %s %g wide and %g high, so it seems "
                         "transposed; a layer has the shape (rows, columns)",
                         width, height, ground->has_map ? "the map is" : "the bounds are",
                         ground->width, ground->height);
    ground->has_skewed_layer = true;
    return NAVPACK_OK;
}

/* Returns the right or bottom edge, moved outward so that this side of the frame is as long as the
 * longer side. */
static double padded_edge(double near, double far, double side, double longer)
{
    return side == longer ? far : near + (far - near) * longer / side;
}

placement frame_to_canvas(const frame *ground, map_fit fit, int size, point *points, size_t count,
                          double degrees)
{
    frame shape = *ground;
    if (shape.width == 0 && shape.has_bounds && fit != FIT_STRETCH)
        take_shape_of_bounds(&shape);
    else if (shape.width == 0)
        shape.width = shape.height = size;
    map_bounds pixels = {0, 0, shape.width, shape.height};
    map_bounds edges = shape.has_bounds ? shape.bounds : pixels;
    if (fit != FIT_STRETCH) {
        const double longer = MAX(shape.width, shape.height);
        edges.right = padded_edge(edges.left, edges.right, shape.width, longer);
        edges.bottom = padded_edge(edges.top, edges.bottom, shape.height, longer);
        pixels.right = pixels.bottom = longer;
    }
    return (placement){map_bounds_apply(&edges, size, points, count),
                       map_bounds_heading(&pixels, degrees),
                       map_fit_corner(fit, shape.width, shape.height, size), edges};
}
