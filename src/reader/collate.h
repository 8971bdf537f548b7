/* Makes a batch's small tensors, such as tokens, texts and positions. Their shapes depend on all
 * rows, so this runs once every row is loaded. */
#ifndef READER_COLLATE_H
#define READER_COLLATE_H

#include "reader/batch_draft.h"

MUST_USE navpack_status collate(const batch_draft *draft, navpack_error *error);

#endif
