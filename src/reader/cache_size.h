/* The reader's option `cache_bytes`. */
#ifndef READER_CACHE_SIZE_H
#define READER_CACHE_SIZE_H

#include <navpack/reader.h>

/* What a reader may keep of maps, if `workers` processes each have a copy of it. */
uint64_t cache_size_for_maps(const navpack_reader_options *options, int workers);

/* What it may keep of the rest of the samples, beside that much of maps. */
uint64_t cache_size_for_samples(uint64_t map_bytes);

#endif
