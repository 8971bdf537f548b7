/* The names of splits, however they were written. */
#ifndef SOURCE_RECORDS_SPLIT_NAME_H
#define SOURCE_RECORDS_SPLIT_NAME_H

#include "base/arena.h"
#include "base/error.h"

/* The name that a pack uses for a split, or an error that says what a name may hold. */
MUST_USE navpack_status split_name_of(const char *written, arena *memory, const char **out,
                                      navpack_error *error);

#endif
