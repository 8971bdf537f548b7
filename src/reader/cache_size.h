/* Turns the reader's option `cache_bytes` into the sizes of its caches. */
#ifndef READER_CACHE_SIZE_H
#define READER_CACHE_SIZE_H

#include <navpack/reader.h>

#include "dataset/cache_budget.h"

/* The budget for decoded maps and tiles, if `workers` processes each have a copy of the reader. */
cache_budget cache_size_for_maps(const navpack_reader_options *options, int workers);

/* The size of the cache for the rest of the samples, given the budget for maps. */
uint64_t cache_size_for_samples(const cache_budget *maps);

#endif
