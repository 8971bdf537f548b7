/* A batch's step tensors. A window's positions before its episode's start or after its end repeat
 * the nearest step; a whole episode is padded with zeros. */
#ifndef READER_STEP_TENSORS_H
#define READER_STEP_TENSORS_H

#include "reader/batch_job.h"

/* Adds them to the job's batch, unwritten. */
MUST_USE navpack_status step_tensors_reserve(batch_job *job, navpack_error *error);

/* Writes the parts of one row. */
MUST_USE navpack_status step_tensors_fill(const batch_job *job, size_t row, thread_scratch *scratch,
                                          navpack_error *error);

#endif
