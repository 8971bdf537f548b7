/* Changes a loaded sample's cells as the reader's options ask: crop, size, mask style, text length
 * and augmentation. */
#ifndef READER_TRANSFORM_H
#define READER_TRANSFORM_H

#include "reader/context.h"
#include "reader/row.h"

/* Maps, layers and masks are not changed here. They are cropped and turned later, as they are
 * written into the batch, by the row's `to_canvas` and `pixel_change`. */
MUST_USE navpack_status transform_row(const reader_config *config, batch_row *row,
                                      thread_scratch *scratch, navpack_error *error);

#endif
