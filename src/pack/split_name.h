/* The names of splits, however they were written. */
#ifndef PACK_SPLIT_NAME_H
#define PACK_SPLIT_NAME_H

#include "base/arena.h"
#include "base/error.h"

/* Every pack has these, in this order. Other splits follow by name. */
enum { USUAL_SPLITS = 3 };
extern const char *const usual_splits[USUAL_SPLITS];

/* The place of a name among those, or USUAL_SPLITS. */
size_t split_place(const char *name);

static inline bool split_is_usual(const char *name)
{
    return split_place(name) < USUAL_SPLITS;
}

/* The name that a pack uses for a split, or an error that says what a name may hold. */
MUST_USE navpack_status split_name_of(const char *written, arena *memory, const char **out,
                                      navpack_error *error);

#endif
