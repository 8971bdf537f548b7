/* The geometry of the reader's option `crop`. */
#ifndef READER_TRANSFORMS_CROP_H
#define READER_TRANSFORMS_CROP_H

#include "reader/row.h"

/* Whether the crop suits the dataset, the outputs and the other options. */
MUST_USE navpack_status crop_check(const reader_config *config, navpack_error *error);

/* Adds the cells that crop_row needs. */
void crop_choose_reads(bool *reads);

/* Chooses the row's view, with its `change` in it, and moves all its places and headings there. */
void crop_row(const reader_config *config, batch_row *row);

#endif
