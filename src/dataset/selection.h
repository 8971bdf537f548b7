/* Some of another dataset's samples, in a given order. */
#ifndef DATASET_SELECTION_H
#define DATASET_SELECTION_H

#include "dataset/dataset.h"

/* Replaces `*samples` with a selection that owns it; on failure it stays as it is. A place may come
 * several times. Where there are weights, the places are put in the order of their parts. */
MUST_USE navpack_status selection_wrap(dataset **samples, const int64_t *places, size_t count,
                                       navpack_error *error);

#endif
