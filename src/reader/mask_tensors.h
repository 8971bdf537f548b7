/* A batch's masks and patches. */
#ifndef READER_MASK_TENSORS_H
#define READER_MASK_TENSORS_H

#include "reader/batch_job.h"

/* Adds them to the job's batch, unwritten. */
MUST_USE navpack_status mask_tensors_reserve(batch_job *job, navpack_error *error);

/* Writes the parts of a row that has been loaded. */
void mask_tensors_fill(const batch_job *job, size_t row);

#endif
