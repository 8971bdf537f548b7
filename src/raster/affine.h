/* From a corpus's own units to pixels of the canvas, or from one grid of pixels to another. */
#ifndef RASTER_AFFINE_H
#define RASTER_AFFINE_H

#include <math.h>

#include "raster/point.h"

/* For a point (a, b) as the corpus wrote it, row = row[0] * a + row[1] * b + row[2]. */
typedef struct affine {
    double row[3];
    double column[3];
} affine;

static inline void affine_invert(const affine *map, point pixel, double out[2])
{
    const double down = pixel.row - map->row[2], across = pixel.column - map->column[2];
    const double determinant = map->row[0] * map->column[1] - map->row[1] * map->column[0];
    out[0] = (down * map->column[1] - across * map->row[1]) / determinant;
    out[1] = (across * map->row[0] - down * map->column[0]) / determinant;
}

static inline point affine_apply(const affine *map, double a, double b)
{
    return (point){map->row[0] * a + map->row[1] * b + map->row[2],
                   map->column[0] * a + map->column[1] * b + map->column[2]};
}

static inline affine affine_inverse(const affine *map)
{
    const double determinant = map->row[0] * map->column[1] - map->row[1] * map->column[0];
    affine back = {{map->column[1] / determinant, -map->row[1] / determinant, 0},
                   {-map->column[0] / determinant, map->row[0] / determinant, 0}};
    const point origin = affine_apply(&back, map->row[2], map->column[2]);
    back.row[2] = -origin.row;
    back.column[2] = -origin.column;
    return back;
}

/* The map that applies `first`, and then `second`. */
static inline affine affine_then(const affine *first, const affine *second)
{
    affine both;
    for (size_t i = 0; i < 3; i++) {
        both.row[i] = second->row[0] * first->row[i] + second->row[1] * first->column[i];
        both.column[i] = second->column[0] * first->row[i] + second->column[1] * first->column[i];
    }
    both.row[2] += second->row[2];
    both.column[2] += second->column[2];
    return both;
}

static inline affine affine_scaling(double rows, double columns)
{
    return (affine){{rows, 0, 0}, {0, columns, 0}};
}

static inline affine affine_moving(double rows, double columns)
{
    return (affine){{1, 0, rows}, {0, 1, columns}};
}

/* Where the map turns a direction, given in radians from the row axis toward the column axis. */
static inline double affine_turn(const affine *map, double radians)
{
    const double down = cos(radians), across = sin(radians);
    return atan2(map->column[0] * down + map->column[1] * across,
                 map->row[0] * down + map->row[1] * across);
}

/* An angle from above -pi up to pi. NaN stays NaN. */
static inline float wrap_angle(double radians)
{
    const float wrapped = (float)remainder(radians, 2 * M_PI);
    return wrapped <= (float)-M_PI ? (float)M_PI : wrapped;
}

#endif
