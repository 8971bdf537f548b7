/* Finds the name that a mistyped one probably meant. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/common.h"

/* Set `typed` and zero the rest; offer each candidate; then read `nearest`. */
typedef struct suggestion {
    const char *typed;
    const char *nearest;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *best, const char *candidate);

/* Whether two names are the same but for dashes in place of underscores. */
bool suggestion_same_name(const char *a, const char *b);

#endif
