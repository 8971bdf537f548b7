/* A batch's maps. Rows that have the same one are written together, so that it is loaded once. */
#ifndef READER_MAP_TENSOR_H
#define READER_MAP_TENSOR_H

#include "reader/batch_job.h"

/* Adds the tensor to the job's batch, unwritten. */
MUST_USE navpack_status map_tensor_reserve(batch_job *job, navpack_error *error);

/* Once all rows are loaded, shares them out among some tasks. */
MUST_USE navpack_status map_tensor_plan(batch_job *job, size_t *tasks, navpack_error *error);
MUST_USE navpack_status map_tensor_fill(const batch_job *job, size_t task, thread_scratch *scratch,
                                        navpack_error *error);

/* In place of those two: writes the crop of a row that has been loaded. */
MUST_USE navpack_status map_tensor_fill_from_tiles(const batch_job *job, size_t number,
                                                   thread_scratch *scratch, navpack_error *error);

/* Forgets the plan, and returns the maps that a failed or cancelled job still holds. */
void map_tensor_reset(batch_job *job);

#endif
