/* Writes a batch's masks and patch labels. */
#ifndef READER_MASK_TENSORS_H
#define READER_MASK_TENSORS_H

#include "reader/batch_draft.h"

/* Adds the tensors to the batch, unwritten. */
MUST_USE navpack_status mask_tensors_reserve(batch_draft *draft, navpack_error *error);

/* Writes one loaded row of each tensor. */
void mask_tensors_fill(const batch_draft *draft, size_t row);

#endif
