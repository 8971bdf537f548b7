/* Stateless random numbers: the same key always gives the same bits. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include "base/common.h"

/* One step of SplitMix64. It is a bijection, and similar inputs give unrelated outputs. */
static inline uint64_t random_mix(uint64_t number)
{
    number += 0x9e3779b97f4a7c15;
    number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
    number = (number ^ number >> 27) * 0x94d049bb133111eb;
    return number ^ number >> 31;
}

#endif
