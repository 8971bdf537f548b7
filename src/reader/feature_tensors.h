/* Writes the tensors "features/NAME": the rows of a feature table along each sample's route. */
#ifndef READER_FEATURE_TENSORS_H
#define READER_FEATURE_TENSORS_H

#include "reader/batch_draft.h"

/* Opens the tables that the config's options name, and checks them against the graph. */
MUST_USE navpack_status feature_tensors_open(reader_config *config, navpack_error *error);

/* Adds the tensors to the batch, with room for the longest of the stored routes. */
MUST_USE navpack_status feature_tensors_reserve(batch_draft *draft, navpack_error *error);

/* Gives the tensors their final shape, once all rows are loaded. A crop may have shortened the
 * routes. */
void feature_tensors_fit(batch_draft *draft);

/* Writes one row of each tensor. */
MUST_USE navpack_status feature_tensors_fill(const batch_draft *draft, size_t row,
                                             navpack_error *error);

#endif
