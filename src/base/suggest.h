/* Suggests the closest valid name for a mistyped one. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/error.h"

/* To use this, set `typed` and zero the other members. Call suggestion_consider for each valid
 * name, and then read `nearest`. */
typedef struct suggestion {
    const char *typed;
    const char *nearest;
    size_t distance;
} suggestion;

/* Makes `candidate` the nearest name if it is closer than all earlier ones. It is not copied. */
void suggestion_consider(suggestion *best, const char *candidate);

/* Returns whether `nearest` is close enough to suggest: its edit distance is at most half the
 * length of the typed name. */
bool suggestion_is_near(const suggestion *best);

/* Appends advice to the error for an unknown option. It names the nearest option if that is close
 * enough, and otherwise points to --help. */
void suggestion_advise(const suggestion *best, navpack_error *error);

/* Returns whether two names are equal, treating dashes and underscores as the same character. */
bool suggestion_same_name(const char *a, const char *b);

#endif
