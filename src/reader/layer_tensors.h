/* A batch's layers. */
#ifndef READER_LAYER_TENSORS_H
#define READER_LAYER_TENSORS_H

#include "reader/batch_job.h"

/* Adds them to the job's batch, unwritten. */
MUST_USE navpack_status layer_tensors_reserve(batch_job *job, navpack_error *error);

/* Writes the parts of a row that has been loaded. */
MUST_USE navpack_status layer_tensors_fill(const batch_job *job, size_t number,
                                           thread_scratch *scratch, navpack_error *error);

#endif
