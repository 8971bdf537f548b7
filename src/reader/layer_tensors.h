/* Writes a batch's layers. */
#ifndef READER_LAYER_TENSORS_H
#define READER_LAYER_TENSORS_H

#include "reader/batch_draft.h"

/* Adds the tensors to the batch, unwritten. */
MUST_USE navpack_status layer_tensors_reserve(batch_draft *draft, navpack_error *error);

/* Writes one loaded row of each tensor. */
MUST_USE navpack_status layer_tensors_fill(const batch_draft *draft, size_t number,
                                           thread_scratch *scratch, navpack_error *error);

#endif
