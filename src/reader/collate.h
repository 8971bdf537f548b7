/* A batch's small tensors, made once all its rows are loaded. */
#ifndef READER_COLLATE_H
#define READER_COLLATE_H

#include "reader/batch_job.h"

MUST_USE navpack_status collate(const batch_job *job, navpack_error *error);

/* How far a tensor's second dimension would reach if the row were alone in its batch; -1 if that
 * does not depend on the row. */
int64_t collate_width(const batch_job *job, const output *tensor, size_t row);

#endif
