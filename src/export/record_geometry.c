#include "export/record_geometry.h"

/* The candidates for a number are its guess rounded to 0, 1, ... decimals, and then the nearest
 * doubles on both sides of the guess. */
enum { MAX_DECIMALS = 15, NEIGHBOURS = 8, CANDIDATES = MAX_DECIMALS + 2 + 2 * NEIGHBOURS };

static double candidate(double guess, int number)
{
    if (number <= MAX_DECIMALS) {
        const double power = pow(10, number);
        return round(guess * power) / power + 0.0; /* adding 0 turns -0 into 0 */
    }
    const int rank = number - MAX_DECIMALS;
    for (int step = 0; step < rank / 2; step++)
        guess = nextafter(guess, rank % 2 ? -INFINITY : INFINITY);
    return guess;
}

static placement place_on_canvas(const record_frame *layout, point *at, double degrees)
{
    return frame_to_canvas(&layout->ground, layout->fit, layout->size, at, at != NULL, degrees);
}

static bool has_terms(const record_frame *layout, const affine *wanted, bool of_rows)
{
    const placement placed = place_on_canvas(layout, NULL, NAN);
    const affine found = placed.to_pixels;
    /* Without a map, the bounds also decide where layers end. */
    if (layout->has_layers && (of_rows ? placed.corner.row != layout->corner.row
                                       : placed.corner.column != layout->corner.column))
        return false;
    return of_rows ? found.row[1] == wanted->row[1] && found.row[2] == wanted->row[2]
                   : found.column[0] == wanted->column[0] && found.column[2] == wanted->column[2];
}

/* Improves the guesses for the two edges of one axis. It keeps them if no candidates are exact,
 * since they are then still right but for rounding. */
static void recover_edges(record_frame *layout, const affine *wanted, bool of_rows)
{
    map_bounds *edges = &layout->ground.bounds;
    double *near = of_rows ? &edges->top : &edges->left,
           *far = of_rows ? &edges->bottom : &edges->right;
    const double near_guess = *near, far_guess = *far;
    for (int i = 0; i < CANDIDATES; i++) {
        *near = candidate(near_guess, i);
        if (fabs(*near - near_guess) > 1e-12 * fabs(near_guess))
            continue;
        for (int j = 0; j < 2 * CANDIDATES; j++) {
            *far = j < CANDIDATES ? candidate(far_guess, j)
                                  : *near + candidate(far_guess - near_guess, j - CANDIDATES);
            if (has_terms(layout, wanted, of_rows))
                return;
        }
    }
    *near = near_guess;
    *far = far_guess;
}

void record_frame_recover_bounds(record_frame *layout, const affine *to_pixels)
{
    if (has_terms(layout, to_pixels, true) && has_terms(layout, to_pixels, false))
        return;
    const double left = -to_pixels->column[2] / to_pixels->column[0],
                 top = -to_pixels->row[2] / to_pixels->row[1];
    layout->ground.has_bounds = true;
    layout->ground.bounds =
        (map_bounds){left, top, left + layout->corner.column / to_pixels->column[0],
                     top + layout->corner.row / to_pixels->row[1]};
    /* Without a map, the frame takes its shape from the bounds, and so each axis depends on the
     * other. The second round lets the first axis see the second's final edges. */
    if (!layout->ground.has_map && (layout->fit != FIT_STRETCH || layout->ground.width == 0))
        layout->ground.width = layout->ground.height = 0;
    for (int round = 0; round < (layout->ground.has_map ? 1 : 2); round++) {
        recover_edges(layout, to_pixels, true);
        recover_edges(layout, to_pixels, false);
    }
    if (!layout->ground.has_map && layout->ground.width > 0) {
        layout->ground.width = fabs(layout->ground.bounds.right - layout->ground.bounds.left);
        layout->ground.height = fabs(layout->ground.bounds.bottom - layout->ground.bounds.top);
    }
}

/* The inverse loses bits where the bounds lie far from 0, so the candidates are taken both for the
 * coordinate and for its offset from the edge. */
static double recover_coordinate(const map_bounds *edges, int size, double on_canvas, bool is_row)
{
    const double near = is_row ? edges->top : edges->left;
    const double offset = on_canvas * ((is_row ? edges->bottom : edges->right) - near) / size;
    for (int i = 0; i < 2 * CANDIDATES; i++) {
        const double tried =
            i < CANDIDATES ? candidate(near + offset, i) : near + candidate(offset, i - CANDIDATES);
        point at = {tried, tried};
        map_bounds_apply(edges, size, &at, 1);
        if ((is_row ? at.row : at.column) == on_canvas)
            return tried;
    }
    return near + offset;
}

point record_frame_recover_point(const record_frame *layout, point on_canvas)
{
    const map_bounds edges = place_on_canvas(layout, NULL, NAN).bounds;
    return (point){recover_coordinate(&edges, layout->size, on_canvas.column, false),
                   recover_coordinate(&edges, layout->size, on_canvas.row, true)};
}

point record_frame_recover_pixel(const record_frame *layout, const int64_t pixel[2])
{
    const point corner = {(double)pixel[0], (double)pixel[1]};
    const point found = record_frame_recover_point(layout, corner);
    point again = found;
    place_on_canvas(layout, &again, NAN);
    if (trunc(again.row) == corner.row && trunc(again.column) == corner.column)
        return found;
    return record_frame_recover_point(layout,
                                      (point){corner.row + copysign(0.5, corner.row),
                                              corner.column + copysign(0.5, corner.column)});
}

double record_frame_recover_heading(const record_frame *layout, float on_canvas)
{
    const bool is_stretched = layout->fit == FIT_STRETCH && layout->ground.width > 0;
    const double aspect = is_stretched ? layout->ground.width / layout->ground.height : 1;
    const double angle = on_canvas,
                 signed_guess = atan2(sin(angle) * aspect, -cos(angle)) * (180 / M_PI);
    const double guess = signed_guess < 0 ? signed_guess + 360 : signed_guess;
    for (int i = 0; i <= MAX_DECIMALS; i++) {
        const double tried = fmod(candidate(guess, i), 360);
        if (angles_are_same(place_on_canvas(layout, NULL, tried).heading, on_canvas))
            return tried;
    }
    return guess;
}
