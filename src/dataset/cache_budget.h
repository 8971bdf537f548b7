/* How much memory a cache may take. */
#ifndef DATASET_CACHE_BUDGET_H
#define DATASET_CACHE_BUDGET_H

#include "base/common.h"

/* The cache that owns a budget must guard it with its lock. */
typedef struct cache_budget {
    uint64_t limit;
    bool is_shared; /* the limit holds for all of the process's shared budgets together */
    uint64_t used;  /* by this cache */
} cache_budget;

/* The bytes that may still be taken. */
uint64_t cache_budget_left(const cache_budget *budget);

/* Returns false, and takes nothing, if there is no room for this many more bytes. */
MUST_USE bool cache_budget_take(cache_budget *budget, uint64_t bytes);

/* Gives back all that was taken. */
void cache_budget_release(cache_budget *budget);

#endif
