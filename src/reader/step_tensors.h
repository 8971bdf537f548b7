/* Writes a batch's step fields. Where a window reaches before its episode's start or after its end,
 * it repeats the nearest episode step. A whole episode is padded with zeros. */
#ifndef READER_STEP_TENSORS_H
#define READER_STEP_TENSORS_H

#include "reader/batch_draft.h"

/* Adds the tensors to the batch, unwritten. */
MUST_USE navpack_status step_tensors_reserve(batch_draft *draft, navpack_error *error);

/* Writes one row of each tensor. */
MUST_USE navpack_status step_tensors_fill(const batch_draft *draft, size_t row,
                                          thread_scratch *scratch, navpack_error *error);

#endif
