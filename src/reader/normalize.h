/* The reader's option `normalize`, which scales step fields. */
#ifndef READER_NORMALIZE_H
#define READER_NORMALIZE_H

#include "reader/config.h"

/* Gives each output that is to be normalized its scaling, from the statistics of the train
 * split. */
MUST_USE navpack_status normalize_outputs(reader_config *config, navpack_error *error);

#endif
