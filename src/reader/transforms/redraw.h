/* The reader's options `path_width` and `connect`. */
#ifndef READER_TRANSFORMS_REDRAW_H
#define READER_TRANSFORMS_REDRAW_H

#include "reader/context.h"
#include "reader/row.h"

/* Draws the row's mask anew from its path. */
MUST_USE navpack_status redraw_row(const mask_style *style, batch_row *row, thread_scratch *scratch,
                                   navpack_error *error);

#endif
