/* The reader's option `normalize`: which step fields it scales, and by what. */
#ifndef READER_NORMALIZE_H
#define READER_NORMALIZE_H

#include "reader/config.h"

/* Completes a config's outputs with the statistics of the train split. */
MUST_USE navpack_status normalize_outputs(reader_config *config, navpack_error *error);

#endif
