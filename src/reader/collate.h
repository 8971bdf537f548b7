/* A batch's small tensors, made once all its rows are loaded. */
#ifndef READER_COLLATE_H
#define READER_COLLATE_H

#include "reader/batch_job.h"

MUST_USE navpack_status collate(const batch_job *job, navpack_error *error);

#endif
