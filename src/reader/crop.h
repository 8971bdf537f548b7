/* The geometry of the reader's option `crop`. map_tensor.c and layer_tensors.c write its pixels. */
#ifndef READER_CROP_H
#define READER_CROP_H

#include "reader/row.h"

/* Fails if the crop does not suit the dataset, the outputs or the other options. */
MUST_USE navpack_status crop_check(const reader_config *config, navpack_error *error);

/* Marks the fields that crop_row needs. */
void crop_choose_reads(const schema *columns, bool *reads);

/* Chooses the row's view, which includes its augmentation, and moves all of its points and headings
 * into that view. */
void crop_row(const reader_config *config, batch_row *row);

#endif
