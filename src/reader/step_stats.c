#include "reader/step_stats.h"

#include <math.h>

#include "base/dtype.h"
#include "dataset/selection.h"

/* robomimic's constants. */
#define DEVIATION_MARGIN 1e-3
#define MIN_MAX_BOUND 0.999999
#define MIN_RANGE 1e-4
#define MIN_DEVIATION 1e-6

/* NumPy treats any nonzero byte as true, and Pillow writes 255, so a bool is read as 0 or 1. */
static double read_number(const void *array, navpack_dtype dtype, size_t index)
{
    const double number = dtype_read(array, dtype, index);
    return dtype == NAVPACK_BOOL && number != 0 ? 1 : number;
}

typedef struct gatherer {
    size_t id;
    step_stats *stats;
    uint64_t *counts; /* of each element's finite values */
    buffer rows;
} gatherer;

/* Welford's method. Until the end, `deviation` holds the sum of squared differences. */
static void add_step(gatherer *sums, uint64_t sample, const void *row, navpack_dtype dtype)
{
    step_stats *stats = sums->stats;
    stats->steps++;
    for (size_t i = 0; i < stats->elements; i++) {
        const double number = read_number(row, dtype, i);
        if (!isfinite(number)) {
            if (stats->left_out++ == 0)
                stats->first_left_out = sample;
            continue;
        }
        const uint64_t count = ++sums->counts[i];
        const double change = number - stats->mean[i];
        stats->mean[i] += change / (double)count;
        stats->deviation[i] += change * (number - stats->mean[i]);
        stats->minimum[i] = count == 1 || number < stats->minimum[i] ? number : stats->minimum[i];
        stats->maximum[i] = count == 1 || number > stats->maximum[i] ? number : stats->maximum[i];
    }
}

static navpack_status add_sample(const selected_sample *sample, void *context, navpack_error *error)
{
    gatherer *sums = context;
    dataset_cursor *at = sample->at;
    const uint64_t number = sample->number, steps = selected_steps(sample);
    const field *column = &at->samples->schema->fields[sums->id];
    const size_t row_bytes = field_row_bytes(column);
    buffer_clear(&sums->rows);
    char *rows =
        steps <= SIZE_MAX / row_bytes ? buffer_extend(&sums->rows, steps * row_bytes) : NULL;
    if (!rows)
        return FAIL_MEMORY(error);
    TRY(dataset_read_steps(at, number, sums->id, (step_range){steps, 0, steps}, rows, error));
    for (uint64_t step = 0; step < steps; step++)
        add_step(sums, number, rows + step * row_bytes, column->dtype);
    return NAVPACK_OK;
}

navpack_status stats_gather(dataset *samples, const char *const *tags, size_t id, arena *memory,
                            step_stats *out, navpack_error *error)
{
    const field *column = &samples->schema->fields[id];
    const size_t elements = field_row_bytes(column) / dtype_size(column->dtype);
    double *all = ARENA_NEW(memory, double, 4 * elements);
    gatherer state = {.id = id, .stats = out, .counts = ARENA_NEW(memory, uint64_t, elements)};
    if (!all || !state.counts)
        return FAIL_MEMORY(error);
    *out = (step_stats){.elements = elements,
                        .mean = all,
                        .deviation = all + elements,
                        .minimum = all + 2 * elements,
                        .maximum = all + 3 * elements};
    const sample_walk walk = {{[FIELD_STEP_LENGTH] = true}, add_sample, &state, NULL};
    const navpack_status status = selection_walk(samples, &(selection){.tags = tags}, &walk, error);
    buffer_free(&state.rows);
    for (size_t i = 0; i < elements; i++) {
        if (state.counts[i] > 0)
            out->deviation[i] = sqrt(out->deviation[i] / (double)state.counts[i]);
        else
            out->mean[i] = out->deviation[i] = out->minimum[i] = out->maximum[i] = (double)NAN;
    }
    return status;
}

scaling stats_scaling(const step_stats *stats, scaling_rule rule)
{
    const scaling result = {stats->elements, stats->mean, stats->deviation};
    for (size_t i = 0; i < result.elements; i++) {
        const double range = stats->maximum[i] - stats->minimum[i];
        if (isnan(range)) {
            /* Nothing is known of this element, but other splits may have values in it. */
            result.offset[i] = 0;
            result.scale[i] = 1;
        } else if (rule == SCALING_STANDARD) {
            result.scale[i] += DEVIATION_MARGIN;
        } else if (rule == SCALING_GAUSSIAN) {
            result.scale[i] = result.scale[i] < MIN_DEVIATION ? 1 : result.scale[i];
        } else {
            result.scale[i] = range < MIN_RANGE ? 1 : range / (2 * MIN_MAX_BOUND);
            result.offset[i] =
                stats->minimum[i] + (range < MIN_RANGE ? 0 : MIN_MAX_BOUND * result.scale[i]);
        }
    }
    return result;
}

void stats_apply(const scaling *by, void *out, const void *in, navpack_dtype stored, size_t rows)
{
    for (size_t row = 0, at = 0; row < rows; row++) {
        for (size_t i = 0; i < by->elements; i++, at++) {
            const double scaled = (read_number(in, stored, at) - by->offset[i]) / by->scale[i];
            if (stored == NAVPACK_FLOAT64)
                ((double *)out)[at] = scaled;
            else
                ((float *)out)[at] = (float)scaled;
        }
    }
}
