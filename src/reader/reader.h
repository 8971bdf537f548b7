/* What the Python package needs of a reader, beyond the public API. */
#ifndef READER_READER_H
#define READER_READER_H

#include <navpack/reader.h>

#include "base/common.h"

/* Starts a loop, as Python's iter() does. The reader moves to the next epoch, unless the present
 * one has not begun yet, or was restored and has not been read since. */
void reader_begin_pass(navpack_reader *reader);

/* A batch of the one item at this position of the present epoch. The reader does not move. */
MUST_USE navpack_status reader_take_at(navpack_reader *reader, uint64_t position,
                                       navpack_batch **batch, navpack_error *error);

/* Moves forward to a position of the present epoch. A reader that is past it stays where it is. */
void reader_skip_to(navpack_reader *reader, uint64_t position);

/* Puts `reader` where `other` is. Both must read the same items. */
void reader_copy_position(navpack_reader *reader, const navpack_reader *other);

/* Says how many worker processes have a copy of the reader, so that they divide the default cache
 * size among them. It must be called before this copy reads. */
void reader_set_workers(navpack_reader *reader, int workers);

typedef struct reader_sizes {
    uint64_t items;      /* samples or windows in an epoch, on all ranks together */
    uint64_t batch_size; /* on each rank */
    uint64_t next_step;  /* items in the next step on all ranks together; 0 at an epoch's end */
} reader_sizes;

reader_sizes reader_get_sizes(const navpack_reader *reader);

#endif
