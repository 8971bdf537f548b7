#include "reader/transforms/orient.h"

#include <math.h>

#include "raster/affine.h"

static void move_position(int64_t at[2], axis_change axes, int size)
{
    const int64_t old[2] = {at[axes.swapped], at[!axes.swapped]};
    for (size_t axis = 0; axis < 2; axis++) {
        if (!axes.reversed[axis])
            at[axis] = old[axis];
        else if (__builtin_sub_overflow(size - 1, old[axis], &at[axis]))
            at[axis] = INT64_MAX;
    }
}

/* The mirror image of a coordinate, nudged if need be so that as a float32 it still cuts to the
 * mirror image of its pixel. */
static double reversed_coordinate(double coordinate, int size)
{
    const float pixel = (float)(size - 1 - trunc(coordinate));
    const float low = pixel > 0 ? pixel : nextafterf(pixel - 1, 0);
    const float high = pixel < 0 ? pixel : nextafterf(pixel + 1, 0);
    return CLAMP((float)(size - coordinate), low, high);
}

static void move_point(double at[2], axis_change axes, int size)
{
    const double old[2] = {at[axes.swapped], at[!axes.swapped]};
    for (size_t axis = 0; axis < 2; axis++)
        at[axis] = axes.reversed[axis] ? reversed_coordinate(old[axis], size) : old[axis];
}

static void move_transform(double terms[2][3], axis_change axes, int size)
{
    double old[2][3];
    memcpy(old, terms, sizeof old);
    for (size_t axis = 0; axis < 2; axis++) {
        for (size_t i = 0; i < 3; i++) {
            const double term = old[axis ^ axes.swapped][i];
            terms[axis][i] = axes.reversed[axis] ? (i == 2 ? size : 0) - term : term;
        }
    }
}

static void move_heading(float *heading, orientation change)
{
    *heading = wrap_angle((change.flipped ? -*heading : *heading) + change.turns * M_PI_2);
}

void orient_row(const schema *columns, batch_row *row, int size)
{
    const axis_change axes = orientation_axes(row->change);
    for (size_t id = 0; id < columns->count; id++) {
        const field *column = &columns->fields[id];
        if (!role_is_geometry(column->role))
            continue;
        const size_t row_bytes = field_row_bytes(column);
        for (size_t i = 0; i < row_elements(row, columns, id, row_bytes); i++) {
            void *at = (char *)row_cell(row, id) + i * row_bytes;
            switch (column->role) {
            case ROLE_PIXEL: move_position(at, axes, size); break;
            case ROLE_POINTS: move_point(at, axes, size); break;
            case ROLE_HEADING: move_heading(at, row->change); break;
            default: move_transform(at, axes, size); break;
            }
        }
    }
}
