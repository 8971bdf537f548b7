/* Statistics of step fields, and robomimic's rules for normalizing by them. */
#ifndef READER_STEP_STATS_H
#define READER_STEP_STATS_H

#include "dataset/dataset.h"

/* Each statistic has a value for each element of a step, taken over the finite values in all steps.
 * An element with no finite value gets NaN. */
typedef struct step_stats {
    uint64_t steps;
    size_t elements;
    double *mean, *deviation, *minimum, *maximum; /* the deviation is the population's */
    uint64_t left_out;                            /* values that are not finite */
    uint64_t first_left_out;                      /* the sample that has the first of them */
} step_stats;

/* Gathers the statistics of field `id` over the samples that have any of `tags`, or over all
 * samples if `tags` is NULL. */
MUST_USE navpack_status stats_gather(dataset *samples, const char *const *tags, size_t id,
                                     arena *memory, step_stats *out, navpack_error *error);

typedef enum scaling_rule {
    SCALING_NONE,
    SCALING_STANDARD,
    SCALING_MIN_MAX,
    SCALING_GAUSSIAN
} scaling_rule;

/* A value becomes (value - offset) / scale. */
typedef struct scaling {
    size_t elements;
    double *offset, *scale;
} scaling;

/* The result overwrites the means and deviations in `stats`. */
scaling stats_scaling(const step_stats *stats, scaling_rule rule);

/* The type that a field has once it is normalized. */
static inline navpack_dtype stats_scaled_type(navpack_dtype stored)
{
    return stored == NAVPACK_FLOAT64 ? NAVPACK_FLOAT64 : NAVPACK_FLOAT32;
}

/* Scales `rows` steps of the type `stored` into `out`, which has the scaled type. */
void stats_apply(const scaling *by, void *out, const void *in, navpack_dtype stored, size_t rows);

#endif
