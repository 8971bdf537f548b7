#include "consumer.h"

/* Independent sums, which the compiler turns into vectors, so that memory sets the pace. */
#define LANES 16

uint64_t consumer_sum(const uint64_t *words, size_t count)
{
    uint64_t lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += words[i + lane];
    uint64_t sum = 0;
    for (; i < count; i++)
        sum += words[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}
