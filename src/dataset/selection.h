/* Chooses samples of a dataset, and walks over them. */
#ifndef DATASET_SELECTION_H
#define DATASET_SELECTION_H

#include "dataset/dataset.h"
#include "text/string_list.h"

/* The candidates are the samples in `numbers`, in that order, or else all samples. Of those, the
 * selection has the ones with any of `tags`, or else all. A zeroed selection has every sample. */
typedef struct selection {
    const uint64_t *numbers;
    uint64_t count;          /* of `numbers` */
    const char *const *tags; /* ends in NULL */
} selection;

typedef struct selected_sample {
    uint64_t number;    /* in the dataset */
    uint64_t candidate; /* its index among the selection's candidates */
    const span *cells;  /* one for each field; valid only during the visit */
    dataset_cursor *at; /* for reading more of the sample */
} selected_sample;

typedef navpack_status (*sample_visitor)(const selected_sample *visited, void *context,
                                         navpack_error *error);

typedef struct sample_walk {
    bool wanted[MAX_FIELDS]; /* the cells that the visitor needs */
    sample_visitor visit;    /* may be NULL */
    void *context;
    string_list *warnings; /* if not NULL, gets a warning about tags that no sample has */
} sample_walk;

/* Visits the selected samples in order, and stops at the first failure. */
MUST_USE navpack_status selection_walk(dataset *samples, const selection *chosen,
                                       const sample_walk *walk, navpack_error *error);

/* Visits all samples of a small dataset. In a large one it visits SPOT_CHECK_RUNS runs of
 * `run_length` samples, evenly spread, so that its cost does not grow with the dataset. */
enum { SPOT_CHECK_RUNS = 16 };
MUST_USE navpack_status selection_spot_check(dataset *samples, uint64_t run_length,
                                             const sample_walk *walk, navpack_error *error);

/* The sample's number of steps. The walk must want FIELD_STEP_LENGTH. */
static inline uint64_t selected_steps(const selected_sample *visited)
{
    const span steps = visited->cells[FIELD_STEP_LENGTH];
    return steps.size ? *(const uint64_t *)steps.data : 0;
}

#endif
