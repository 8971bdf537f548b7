/* The reader's option `max_len`. */
#ifndef READER_TRANSFORMS_TRUNCATE_H
#define READER_TRANSFORMS_TRUNCATE_H

#include "reader/row.h"

/* Cuts the row's words and tokens as a build would. */
void truncate_row(const dataset *samples, batch_row *row, size_t max_len);

#endif
