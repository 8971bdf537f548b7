/* Warns of options that are valid, but that will not do what the user expects on these samples. */
#ifndef READER_WARNINGS_H
#define READER_WARNINGS_H

#include "reader/config.h"

/* Adds to the config's warnings. It reads a bounded number of samples, and only if an option calls
 * for it. It fails only if memory runs out: damage is reported when a batch needs the sample. */
MUST_USE navpack_status warnings_check_samples(reader_config *config, navpack_error *error);

/* Warns if the reader's compressed maps will not fit in its cache. */
MUST_USE navpack_status warnings_check_cache(reader_config *config, navpack_error *error);

#endif
