/* The items that a reader's order ranges over: a split's samples, or those with some tags. */
#ifndef READER_SELECTION_H
#define READER_SELECTION_H

#include "pack/cursor.h"
#include "reader/plan.h"

typedef struct selection {
    uint64_t items;
    bool filtered;
    buffer samples; /* uint64, if filtered */
} selection;

/* `out` starts zeroed, and must be freed whether or not this succeeds. */
MUST_USE navpack_status selection_make(selection *out, const plan *reading, block_cache *cache,
                                       navpack_error *error);
void selection_free(selection *chosen);

uint64_t selection_sample(const selection *chosen, uint64_t item);

/* Tells this selection from any other of the same split. */
digest selection_digest(const selection *chosen);

#endif
