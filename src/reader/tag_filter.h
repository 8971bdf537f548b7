/* Walks the samples that have certain tags. */
#ifndef READER_TAG_FILTER_H
#define READER_TAG_FILTER_H

#include "dataset/dataset.h"

/* `steps` is how many the sample has. The visitor may read more through `at`. */
typedef navpack_status (*sample_visitor)(dataset_cursor *at, uint64_t number, uint64_t steps,
                                         void *context, navpack_error *error);

/* Visits, in order, each sample that has any of `tags`, which end in NULL. If `tags` is NULL
 * itself, visits them all. */
MUST_USE navpack_status tag_filter_visit(dataset *samples, const char *const *tags,
                                         sample_visitor visit, void *context, navpack_error *error);

/* Looks for mistyped tags. It is an error if the pack has none of them in any split. Any other tag
 * that this split lacks adds a line to `warnings`, as text/words.h has them. */
MUST_USE navpack_status tag_filter_check(dataset *samples, const char *const *tags,
                                         buffer *warnings, navpack_error *error);

#endif
