/* The words of the reader's option `augment`. */
#ifndef READER_TRANSFORMS_REWRITE_H
#define READER_TRANSFORMS_REWRITE_H

#include "reader/context.h"
#include "reader/row.h"

/* Rewrites the directions that the row's `change` makes untrue, and tokenizes the result. */
MUST_USE navpack_status rewrite_row(const reader_config *config, batch_row *row,
                                    thread_scratch *scratch, navpack_error *error);

#endif
