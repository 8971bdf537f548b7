/* How a mix with weights divides each epoch among its parts. */
#ifndef READER_SHARES_H
#define READER_SHARES_H

#include "reader/sample_index.h"
#include "reader/sampler.h"

/* Gives the sampler its shares, in `memory`, if the index's dataset has weights. */
MUST_USE navpack_status shares_make(sampler *order, const sample_index *index, arena *memory,
                                    buffer *warnings, navpack_error *error);

#endif
