#include "reader/crop.h"

#include "base/number.h"
#include "base/random.h"

/* Each of a row's random choices has its own number, so that they are independent. */
enum { DRAW_POINT = 1, DRAW_DOWN, DRAW_ACROSS, DRAW_SPIN };

/* Where the agent is and faces, on the pack's canvas. */
typedef struct agent {
    point at;
    double heading; /* or NaN */
} agent;

navpack_status crop_check(const reader_config *config, navpack_error *error)
{
    const navpack_crop *crop = &config->options.crop;
    if (!config->crops && (crop->heading_up || crop->antialias || crop->center ||
                           crop->shift != 0 || crop->spin != 0))
        return FAIL_USAGE(error, "a crop needs an extent: its side, in the corpus's units");
    if (!config->crops)
        return NAVPACK_OK;
    if (!schema_has(config->samples->schema, FIELD_START) ||
        !schema_has(config->samples->schema, FIELD_TRANSFORM))
        return FAIL_USAGE(error, "%s: a crop needs a path or a start, and the pack has none",
                          config->samples->name);
    if (crop->heading_up && config->options.augment & NAVPACK_AUGMENT_ROTATE)
        return FAIL_USAGE(error, "heading_up would undo the turns of the augmentation \"rotate\"; "
                                 "for random turns, give the crop a spin");
    if (crop->center == NAVPACK_CENTER_ROUTE && config->outputs.has_steps)
        return FAIL_USAGE(error, "a crop that centres on the route cannot cut a sample's steps; "
                                 "leave them out with `fields`");
    return NAVPACK_OK;
}

void crop_choose_reads(const schema *columns, bool *reads)
{
    reads[FIELD_PATH_HEADINGS] |= schema_has(columns, FIELD_PATH_HEADINGS);
    reads[FIELD_PATH] = reads[FIELD_START] = reads[FIELD_START_POINT] = reads[FIELD_HEADING] =
        reads[FIELD_TRANSFORM] = reads[FIELD_HAS_PATH] = true;
}

static uint64_t draw(const batch_row *row, uint64_t which)
{
    return random_mix(random_mix(row->random_bits) + which);
}

/* A random number from -limit to limit, or 0 if the row is not random. */
static double draw_within(const batch_row *row, uint64_t which, double limit)
{
    return row->is_random ? ((double)(draw(row, which) >> 11) * 0x1p-52 - 1) * limit : 0;
}

/* If a sample has no path, a pack of format version 1 stores only the whole pixel of its start. */
static agent at_start(const batch_row *row)
{
    const span *cells = row->cells;
    const int64_t *pixel = cells[FIELD_START].data;
    const span exact = cells[cells[FIELD_PATH].size ? FIELD_PATH : FIELD_START_POINT];
    return (agent){exact.size ? *(const point *)exact.data
                              : (point){(double)pixel[0], (double)pixel[1]},
                   *(const float *)cells[FIELD_HEADING].data};
}

/* Moves the agent to a random point of its path, and removes the path before that point. The agent
 * takes the point's own heading, or else faces the way that it arrived. */
static void advance_along_path(const schema *columns, batch_row *row, agent *pose)
{
    const span *cell = &row->cells[FIELD_PATH];
    const point *path = cell->data;
    const size_t index = draw(row, DRAW_POINT) % (cell->size / sizeof *path);
    pose->at = path[index];
    for (size_t i = index; i > 0; i--) {
        const double down = path[i].row - path[i - 1].row,
                     across = path[i].column - path[i - 1].column;
        if (down != 0 || across != 0) {
            pose->heading = atan2(across, down);
            break;
        }
    }
    const float *headings = row->cells[FIELD_PATH_HEADINGS].data;
    if (index > 0 && index < row->cells[FIELD_PATH_HEADINGS].size / sizeof *headings &&
        !isnan(headings[index]))
        pose->heading = headings[index];
    for (size_t id = 0; id < columns->count; id++) {
        span *cut_cell = &row->cells[id];
        const size_t cut = MIN(index * field_row_bytes(&columns->fields[id]), cut_cell->size);
        if (id == FIELD_PATH || columns->fields[id].traits & TRAIT_ALONG_PATH)
            *cut_cell = (span){(const char *)cut_cell->data + cut, cut_cell->size - cut};
    }
    row->path_index = (int64_t)index;
}

/* The scale from the corpus's units to the canvas's pixels, along rows and along columns. */
static affine ground_scale(const affine *to_pixels)
{
    return affine_scaling(hypot(to_pixels->row[0], to_pixels->row[1]),
                          hypot(to_pixels->column[0], to_pixels->column[1]));
}

static agent locate_agent(const reader_config *config, batch_row *row)
{
    const affine *to_pixels = row->cells[FIELD_TRANSFORM].data;
    agent pose = at_start(row);
    row->path_index = 0;
    if (row->is_random && config->options.crop.center == NAVPACK_CENTER_ROUTE &&
        row->cells[FIELD_PATH].size > 0)
        advance_along_path(config->samples->schema, row, &pose);
    if (row->pose.position)
        pose.at = affine_apply(to_pixels, row->pose.position[0], row->pose.position[1]);
    if (row->pose.degrees) {
        const affine stretch = config->samples->settings->fit == FIT_STRETCH
                                   ? ground_scale(to_pixels)
                                   : affine_scaling(1, 1);
        pose.heading =
            affine_apply_to_angle(&stretch, M_PI - fmod(*row->pose.degrees, 360) * (M_PI / 180));
    }
    return pose;
}

static affine orienting(orientation change)
{
    const axis_change axes = orientation_axes(change);
    affine map = {0};
    map.row[axes.swapped] = axes.reversed[0] ? -1 : 1;
    map.column[!axes.swapped] = axes.reversed[1] ? -1 : 1;
    return map;
}

/* Whether an angle is a multiple of 90 degrees, but for the rounding of a float32 heading. Such an
 * angle is then made exact, so that a quarter turn moves pixels exactly. */
static bool is_right_angle(double radians)
{
    return fabs(remainder(radians, M_PI_2)) < 1e-6;
}

static float heading_in(const affine *view, double heading)
{
    const double turned = affine_apply_to_angle(view, heading);
    return wrap_angle(is_right_angle(turned) ? round(turned / M_PI_2) * M_PI_2 : turned);
}

static affine turning(double radians)
{
    const bool square = is_right_angle(radians);
    const double cosine = square ? round(cos(radians)) : cos(radians);
    const double sine = square ? round(sin(radians)) : sin(radians);
    return (affine){{cosine, -sine, 0}, {sine, cosine, 0}};
}

static void append_step(affine *map, affine next)
{
    *map = affine_then(map, &next);
}

/* Returns the transform from the pack's canvas to the view. */
static affine choose_view(const reader_config *config, const batch_row *row, agent pose)
{
    const navpack_crop *crop = &config->options.crop;
    const double size = config->mask.size;
    const affine scale = ground_scale(row->cells[FIELD_TRANSFORM].data);
    affine view = affine_translation(-pose.at.row, -pose.at.column);
    append_step(&view, affine_inverse(&scale));
    append_step(&view, affine_translation(draw_within(row, DRAW_DOWN, crop->shift),
                                          draw_within(row, DRAW_ACROSS, crop->shift)));
    append_step(&view, orienting(row->change));
    const double to_top = crop->heading_up && !isnan(pose.heading)
                              ? M_PI - affine_apply_to_angle(&view, pose.heading)
                              : 0;
    append_step(&view, turning(to_top + draw_within(row, DRAW_SPIN, crop->spin) * (M_PI / 180)));
    append_step(&view, affine_scaling(size / crop->extent, size / crop->extent));
    append_step(&view, affine_translation(crop->anchor[0] * size, crop->anchor[1] * size));
    return view;
}

/* The result is rounded to float32, as a batch has it, so that a point and its pixel agree. */
static point point_in_view(const affine *view, point at)
{
    const point moved = affine_apply(view, at.row, at.column);
    return (point){(float)point_saturate(moved.row), (float)point_saturate(moved.column)};
}

static void set_pixel(int64_t out[2], point at)
{
    out[0] = number_truncate(at.row);
    out[1] = number_truncate(at.column);
}

static void move_value(field_role role, void *at, const affine *view)
{
    const int64_t *pixel = at;
    switch (role) {
    case ROLE_PIXEL:
        set_pixel(at, point_in_view(view, (point){(double)pixel[0] + 0.5, (double)pixel[1] + 0.5}));
        break;
    case ROLE_POINTS: *(point *)at = point_in_view(view, *(point *)at); break;
    case ROLE_HEADING: *(float *)at = heading_in(view, *(float *)at); break;
    default: *(affine *)at = affine_then(at, view); break;
    }
}

void crop_row(const reader_config *config, batch_row *row)
{
    const schema *columns = config->samples->schema;
    const agent pose = locate_agent(config, row);
    const affine view = choose_view(config, row, pose);
    row->to_canvas = affine_inverse(&view);
    for (size_t id = 0; id < columns->count; id++) {
        const field *column = &columns->fields[id];
        const size_t row_bytes = field_row_bytes(column);
        for (size_t i = 0;
             role_is_geometry(column->role) && i < row_elements(row, columns, id, row_bytes); i++)
            move_value(column->role, (char *)row_cell(row, id) + i * row_bytes, &view);
    }

    /* The start, heading and goal are set again from exact values. Their cells held whole pixels,
     * or were for the path's first point. */
    const span path = row->cells[FIELD_PATH];
    set_pixel(row_cell(row, FIELD_START), point_in_view(&view, pose.at));
    *(float *)row_cell(row, FIELD_HEADING) = heading_in(&view, pose.heading);
    if (path.size > 0 && row->cells[FIELD_GOAL].size > 0)
        set_pixel(row_cell(row, FIELD_GOAL),
                  ((const point *)path.data)[path.size / sizeof(point) - 1]);
}
