/* The geometry of the reader's option `augment`. */
#ifndef READER_TRANSFORMS_ORIENT_H
#define READER_TRANSFORMS_ORIENT_H

#include "reader/row.h"

/* Turns and mirrors all of a row's places and headings by its `change`, on a canvas of that size.
 */
void orient_row(const schema *columns, batch_row *row, int size);

#endif
