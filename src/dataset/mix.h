/* Several datasets as one, with the samples of each in turn. The mix only stores the weights; the
 * reader's sampler applies them. */
#ifndef DATASET_MIX_H
#define DATASET_MIX_H

#include "dataset/dataset.h"

/* `weights` may be NULL. On failure `*out` is NULL. */
MUST_USE navpack_status mix_open(dataset **out, const char *const *folders,
                                 const char *const *splits, const double *weights, size_t count,
                                 navpack_error *error);

#endif
