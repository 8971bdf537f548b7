/* Whether datasets can be mixed, and what they then have in common. */
#ifndef DATASET_AGREEMENT_H
#define DATASET_AGREEMENT_H

#include "dataset/dataset.h"

/* NAVPACK_ERROR_USAGE, with the remedy, if their token ids, nodes or shapes disagree. The settings
 * are the first's, with the longest max_len. */
MUST_USE navpack_status agreement_reach(dataset *const *parts, size_t count, schema *columns,
                                        pack_settings *settings, navpack_error *error);

#endif
