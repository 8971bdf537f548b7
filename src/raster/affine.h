/* Two-dimensional affine transforms. They convert a corpus's own units to pixels of the canvas, or
 * one grid of pixels to another. */
#ifndef RASTER_AFFINE_H
#define RASTER_AFFINE_H

#include <math.h>

#include "raster/point.h"

/* Transforms an input point (a, b) to row[0] * a + row[1] * b + row[2] for the row, and likewise
 * for the column. */
typedef struct affine {
    double row[3];
    double column[3];
} affine;

/* Sets `out` to the input point (a, b) that the transform takes to `pixel`. */
static inline void affine_apply_inverse(const affine *transform, point pixel, double out[2])
{
    const double down = pixel.row - transform->row[2], across = pixel.column - transform->column[2];
    const double determinant =
        transform->row[0] * transform->column[1] - transform->row[1] * transform->column[0];
    out[0] = (down * transform->column[1] - across * transform->row[1]) / determinant;
    out[1] = (across * transform->row[0] - down * transform->column[0]) / determinant;
}

static inline point affine_apply(const affine *transform, double a, double b)
{
    return (point){transform->row[0] * a + transform->row[1] * b + transform->row[2],
                   transform->column[0] * a + transform->column[1] * b + transform->column[2]};
}

static inline affine affine_inverse(const affine *transform)
{
    const double determinant =
        transform->row[0] * transform->column[1] - transform->row[1] * transform->column[0];
    affine inverse = {{transform->column[1] / determinant, -transform->row[1] / determinant, 0},
                      {-transform->column[0] / determinant, transform->row[0] / determinant, 0}};
    const point origin = affine_apply(&inverse, transform->row[2], transform->column[2]);
    inverse.row[2] = -origin.row;
    inverse.column[2] = -origin.column;
    return inverse;
}

/* Returns the transform that applies `first` and then `second`. */
static inline affine affine_then(const affine *first, const affine *second)
{
    affine combined;
    for (size_t i = 0; i < 3; i++) {
        combined.row[i] = second->row[0] * first->row[i] + second->row[1] * first->column[i];
        combined.column[i] =
            second->column[0] * first->row[i] + second->column[1] * first->column[i];
    }
    combined.row[2] += second->row[2];
    combined.column[2] += second->column[2];
    return combined;
}

static inline affine affine_scaling(double rows, double columns)
{
    return (affine){{rows, 0, 0}, {0, columns, 0}};
}

static inline affine affine_translation(double rows, double columns)
{
    return (affine){{1, 0, rows}, {0, 1, columns}};
}

/* Applies the transform to a direction. Angles are in radians from the row axis toward the column
 * axis. */
static inline double affine_apply_to_angle(const affine *transform, double radians)
{
    const double down = cos(radians), across = sin(radians);
    return atan2(transform->column[0] * down + transform->column[1] * across,
                 transform->row[0] * down + transform->row[1] * across);
}

/* Wraps an angle into (-pi, pi]. NaN stays NaN. */
static inline float wrap_angle(double radians)
{
    const float wrapped = (float)remainder(radians, 2 * M_PI);
    return wrapped <= (float)-M_PI ? (float)M_PI : wrapped;
}

/* Returns true if two angles are equal, or both NaN. An angle of 0 may have been computed as 1e-16,
 * which a float does not round away. */
static inline bool angles_are_same(float a, float b)
{
    return fabsf(a - b) < 1e-12F || (isnan(a) && isnan(b));
}

#endif
