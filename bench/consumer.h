/* The work of a consumer that reads every byte. C links it and Python loads it, so it is the same.
 */
#ifndef BENCH_CONSUMER_H
#define BENCH_CONSUMER_H

#include <stddef.h>
#include <stdint.h>

/* The sum of `count` 64-bit words, modulo 2^64. */
uint64_t consumer_sum(const uint64_t *words, size_t count);

#endif
