/* Changes a loaded sample as the reader's options ask: another size, mask or length, and the
 * symmetry of an augmentation. Maps and masks take the symmetry as they are drawn. */
#include <math.h>

#include "raster/affine.h"
#include "reader/batch_job.h"
#include "text/directions.h"
#include "text/words.h"

/* Cells live in the row's own arena. */
static void *writable(const batch_row *row, field_id id)
{
    return (void *)row->cells[id].data;
}

static navpack_status replace_cell(batch_row *row, field_id id, const buffer *contents,
                                   navpack_error *error)
{
    row->cells[id] =
        (span){arena_copy(&row->memory, contents->data, contents->size), contents->size};
    return row->cells[id].data ? buffer_status(contents, error) : FAIL_MEMORY(error);
}

static bool has_path(const batch_row *row)
{
    return row->cells[FIELD_HAS_PATH].size == 0 ||
           *(const uint8_t *)row->cells[FIELD_HAS_PATH].data != 0;
}

static size_t numbers_in(const batch_row *row, field_id id)
{
    /* A sample with no path has a goal of -1, which is no place. */
    return id == FIELD_GOAL && !has_path(row) ? 0 : row->cells[id].size / sizeof(double);
}

static void shrink(batch_row *row, int divisor)
{
    const field_id reals[] = {FIELD_PATH, FIELD_TRANSFORM}, wholes[] = {FIELD_START, FIELD_GOAL};
    for (size_t i = 0; i < COUNT_OF(reals); i++) {
        for (size_t at = 0; at < numbers_in(row, reals[i]); at++)
            ((double *)writable(row, reals[i]))[at] /= divisor;
        for (size_t at = 0; at < numbers_in(row, wholes[i]); at++)
            ((int64_t *)writable(row, wholes[i]))[at] /= divisor;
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

static void move_geometry(batch_row *row, int size)
{
    const axis_change axes = orientation_axes(row->change);
    for (field_id id = FIELD_START; id <= FIELD_GOAL; id++) {
        if (numbers_in(row, id) > 0)
            move_position(writable(row, id), axes, size);
    }
    for (size_t at = 0; at < numbers_in(row, FIELD_PATH); at += 2)
        move_point((double *)writable(row, FIELD_PATH) + at, axes, size);
    if (numbers_in(row, FIELD_TRANSFORM) > 0)
        move_transform(writable(row, FIELD_TRANSFORM), axes, size);
    if (row->cells[FIELD_HEADING].size > 0) {
        float *heading = writable(row, FIELD_HEADING);
        *heading =
            wrap_angle((row->change.flipped ? -*heading : *heading) + row->change.turns * M_PI_2);
    }
}

static navpack_status retokenize(const reader_config *config, batch_row *row, span text,
                                 tokenized *scratch, navpack_error *error)
{
    TRY(tokenizer_run(&config->pack->tokenizer, &config->words, text,
                      (size_t)config->options.max_len, scratch, error));
    TRY(replace_cell(row, FIELD_INSTRUCTION, &scratch->instruction, error));
    TRY(replace_cell(row, FIELD_COMMAND, &scratch->words, error));
    return replace_cell(row, FIELD_TOKEN_IDS, &scratch->ids, error);
}

static navpack_status rewrite_text(const reader_config *config, batch_row *row,
                                   thread_scratch *scratch, navpack_error *error)
{
    const span old = row->cells[FIELD_INSTRUCTION];
    buffer *text = &scratch->rewritten;
    buffer_clear(text);
    directions_rewrite(old, buffer_span(&config->mirror_pairs), row->change.flipped,
                       row->change.turns, text);
    TRY(buffer_status(text, error));
    const bool same = text->size == old.size && memcmp(buffer_text(text), old.data, old.size) == 0;
    return same ? NAVPACK_OK : retokenize(config, row, buffer_span(text), &scratch->text, error);
}

static void truncate_text(const reader_config *config, batch_row *row)
{
    const size_t max_len = (size_t)config->options.max_len;
    span *ids = &row->cells[FIELD_TOKEN_IDS], *words = &row->cells[FIELD_COMMAND];
    ids->size = sizeof(int32_t) * tokenizer_truncate(&config->pack->tokenizer,
                                                     writable(row, FIELD_TOKEN_IDS),
                                                     ids->size / sizeof(int32_t), max_len);
    *words = words_first(*words, max_len);
}

navpack_status transform_row(const reader_config *config, batch_row *row, thread_scratch *scratch,
                             navpack_error *error)
{
    if (config->divisor > 1)
        shrink(row, config->divisor);
    if (config->redraws) {
        TRY(mask_draw(&config->mask, row->cells[FIELD_PATH], &scratch->canvas, &scratch->runs,
                      error));
        TRY(replace_cell(row, FIELD_MASK_RUNS, &scratch->runs, error));
    }
    if (config->options.max_len < config->pack->max_len)
        truncate_text(config, row);
    if (orientation_is_identity(row->change))
        return NAVPACK_OK;
    move_geometry(row, config->mask.size);
    return row->cells[FIELD_INSTRUCTION].size > 0 ? rewrite_text(config, row, scratch, error)
                                                  : NAVPACK_OK;
}
