/* Writes a batch's maps. Rows that have the same map are written together, so that the map is
 * loaded only once. */
#ifndef READER_MAP_TENSOR_H
#define READER_MAP_TENSOR_H

#include "reader/batch_draft.h"

/* How a batch's rows are divided among the tasks that write whole maps. It starts zeroed. */
typedef struct map_plan {
    struct map_run *runs;
    size_t run_count; /* 0 until map_tensor_plan has run */
    size_t runs_per_task;
    arena memory;
} map_plan;

/* Adds the tensor to the batch, unwritten. */
MUST_USE navpack_status map_tensor_reserve(batch_draft *draft, navpack_error *error);

/* Call this once all rows are loaded. It sets `*tasks`, and map_tensor_fill then runs each task. */
MUST_USE navpack_status map_tensor_plan(const batch_draft *draft, map_plan *plan, size_t *tasks,
                                        navpack_error *error);
MUST_USE navpack_status map_tensor_fill(const batch_draft *draft, const map_plan *plan, size_t task,
                                        thread_scratch *scratch, navpack_error *error);

/* Writes the crop of one loaded row from its map's tiles. This needs no plan. */
MUST_USE navpack_status map_tensor_fill_from_tiles(const batch_draft *draft, size_t number,
                                                   thread_scratch *scratch, navpack_error *error);

/* Empties the plan, and releases the maps that a failed or cancelled job still holds. */
void map_tensor_reset(const batch_draft *draft, map_plan *plan);

#endif
