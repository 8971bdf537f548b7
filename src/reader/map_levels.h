/* The reader's options `image_mean` and `image_std`. */
#ifndef READER_MAP_LEVELS_H
#define READER_MAP_LEVELS_H

#include "reader/config.h"

/* Checks them, and makes the config's `levels` if either is given. */
MUST_USE navpack_status map_levels_prepare(reader_config *config, navpack_error *error);

#endif
