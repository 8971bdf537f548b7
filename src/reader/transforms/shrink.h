/* The reader's option `image_size`. */
#ifndef READER_TRANSFORMS_SHRINK_H
#define READER_TRANSFORMS_SHRINK_H

#include "reader/row.h"

/* Moves all of a row's places to a canvas that is `divisor` times smaller. */
void shrink_row(const schema *columns, batch_row *row, int divisor);

#endif
