/* Checks that datasets can be mixed, and finds the schema and settings of their mix. */
#ifndef DATASET_AGREEMENT_H
#define DATASET_AGREEMENT_H

#include "dataset/dataset.h"

/* Fails with NAVPACK_ERROR_USAGE if the parts differ in token ids, nodes, fields or shapes. The mix
 * gets the first part's settings, but the largest max_len of all parts. One part's
 * vocabulary may extend another's; `*wordiest` is the part with the longest. */
MUST_USE navpack_status agreement_reach(dataset *const *parts, size_t count, schema *columns,
                                        pack_settings *settings, const dataset **wordiest,
                                        navpack_error *error);

#endif
