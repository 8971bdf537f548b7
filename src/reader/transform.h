/* Changes a loaded sample as the reader's options ask. transforms/ has a file for each change. */
#ifndef READER_TRANSFORM_H
#define READER_TRANSFORM_H

#include "reader/context.h"
#include "reader/row.h"

/* Maps and masks are turned later, as they are written into the batch. */
MUST_USE navpack_status transform_row(const reader_config *config, batch_row *row,
                                      thread_scratch *scratch, navpack_error *error);

#endif
