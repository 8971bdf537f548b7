/* Finds the name that a mistyped one probably meant. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/error.h"

/* Set `typed` and zero the rest; offer each candidate; then read `nearest`. */
typedef struct suggestion {
    const char *typed;
    const char *nearest;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *best, const char *candidate);

/* Whether `nearest` is so close to the typed name that the user probably meant it. */
bool suggestion_is_near(const suggestion *best);

/* Ends the error for an unknown option: with the nearest, if that is near enough to have been
 * meant. */
void suggestion_advise(const suggestion *best, navpack_error *error);

/* Whether two names are the same but for dashes in place of underscores. */
bool suggestion_same_name(const char *a, const char *b);

#endif
