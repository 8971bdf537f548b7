#include "reader/transform.h"

#include <math.h>

#include "raster/affine.h"
#include "reader/crop.h"
#include "text/directions.h"
#include "text/string_list.h"

/* A pack stores no headings for a path whose points have none. A batch has NaN for each. */
static navpack_status fill_in_headings(batch_row *row, navpack_error *error)
{
    const size_t count = MAX(row->cells[FIELD_PATH].size / sizeof(point), 1);
    float *headings = arena_alloc(&row->memory, count, sizeof *headings);
    if (!headings)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        headings[i] = NAN;
    row->cells[FIELD_PATH_HEADINGS] = (span){headings, count * sizeof *headings};
    return NAVPACK_OK;
}

/* For the option `image_size`: moves the row's points to a canvas that is `divisor` times
 * smaller. */
static void shrink_row(const schema *columns, batch_row *row, int divisor)
{
    for (size_t id = 0; id < columns->count; id++) {
        const field_role role = columns->fields[id].role;
        if (role == ROLE_PIXEL) {
            for (size_t i = 0; i < row_elements(row, columns, id, sizeof(int64_t)); i++)
                ((int64_t *)row_cell(row, id))[i] /= divisor;
        } else if (role == ROLE_POINTS || role == ROLE_TRANSFORM) {
            for (size_t i = 0; i < row_elements(row, columns, id, sizeof(double)); i++)
                ((double *)row_cell(row, id))[i] /= divisor;
        }
    }
}

/* For the options `path_width` and `connect`: draws the row's mask again from its path. */
static navpack_status redraw_row(const mask_style *style, batch_row *row, thread_scratch *scratch,
                                 navpack_error *error)
{
    TRY(mask_draw(style, row->cells[FIELD_PATH], &scratch->canvas, &scratch->runs, error));
    return row_replace_cell(row, FIELD_MASK_RUNS, &scratch->runs, error);
}

/* For the option `max_len`: cuts the row's words and tokens, as a build would. */
static void truncate_row(const dataset *samples, batch_row *row, size_t max_len)
{
    for (size_t id = 0; id < samples->schema->count; id++) {
        const field_role role = samples->schema->fields[id].role;
        span *cell = &row->cells[id];
        if (role == ROLE_WORDS)
            *cell = string_list_first(*cell, max_len);
        else if (role == ROLE_TOKENS)
            cell->size = sizeof(int32_t) *
                         tokenizer_truncate(&samples->settings->tokenizer, row_cell(row, id),
                                            cell->size / sizeof(int32_t), max_len);
    }
}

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

/* Mirrors a coordinate. The result is nudged if necessary, so that as a float32 it still truncates
 * to the mirror image of the original pixel. */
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

/* For the option `augment`: turns and mirrors the row's points and headings by its `change`. */
static void orient_row(const schema *columns, batch_row *row, int size)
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

static navpack_status retokenize(const reader_config *config, batch_row *row, span text,
                                 tokenized *scratch, navpack_error *error)
{
    /* In a mix, a part may have been cut to fewer tokens than the reader gives. */
    const pack_settings *part = dataset_part(config->samples, row->origin.part)->settings;
    const size_t max_len = (size_t)MIN(config->options.max_len, part->max_len);
    TRY(tokenizer_run(&part->tokenizer, &config->words, text, max_len, scratch, error));
    TRY(row_replace_cell(row, FIELD_INSTRUCTION, &scratch->instruction, error));
    TRY(row_replace_cell(row, FIELD_COMMAND, &scratch->words, error));
    return row_replace_cell(row, FIELD_TOKEN_IDS, &scratch->ids, error);
}

/* For the option `augment`: rewrites the direction words that the row's `change` has made wrong,
 * and tokenizes the new text. */
static navpack_status rewrite_row(const reader_config *config, batch_row *row,
                                  thread_scratch *scratch, navpack_error *error)
{
    const span old = row->cells[FIELD_INSTRUCTION];
    buffer *text = &scratch->rewritten;
    buffer_clear(text);
    directions_rewrite(old, buffer_span(&config->mirror_pairs), config->options.turn_words,
                       row->change.flipped, row->change.turns, text);
    TRY(buffer_status(text, error));
    const bool same = spans_equal(buffer_span(text), old);
    return same ? NAVPACK_OK : retokenize(config, row, buffer_span(text), &scratch->text, error);
}

navpack_status transform_row(const reader_config *config, batch_row *row, thread_scratch *scratch,
                             navpack_error *error)
{
    const schema *columns = config->samples->schema;
    row->to_canvas = affine_scaling(config->divisor, config->divisor);
    row->pixel_change = config->crops ? (orientation){0} : row->change;
    if (config->reads[FIELD_PATH_HEADINGS] && row->cells[FIELD_PATH_HEADINGS].size == 0)
        TRY(fill_in_headings(row, error));
    if (config->crops)
        crop_row(config, row);
    if (config->divisor > 1)
        shrink_row(columns, row, config->divisor);
    if (config->redraws)
        TRY(redraw_row(&config->mask, row, scratch, error));
    if (config->options.max_len < config->samples->settings->max_len)
        truncate_row(config->samples, row, (size_t)config->options.max_len);
    if (orientation_is_identity(row->change))
        return NAVPACK_OK;
    if (!config->crops)
        orient_row(columns, row, config->mask.size);
    return rewrite_row(config, row, scratch, error);
}
