/* The items that a reader's order ranges over: a split's samples, or those with some tags, or the
 * windows of their steps. */
#ifndef READER_SELECTION_H
#define READER_SELECTION_H

#include "pack/cursor.h"
#include "reader/plan.h"

typedef struct selection {
    const plan *reading;
    uint64_t items;
    uint64_t too_short; /* samples left out because they have no room for a window */
    bool listed;        /* else the items are the split's samples, and `episodes` is empty */
    buffer episodes;
} selection;

/* `out` starts zeroed, and must be freed whether or not this succeeds. */
MUST_USE navpack_status selection_make(selection *out, const plan *reading, block_cache *cache,
                                       navpack_error *error);
void selection_free(selection *chosen);

typedef struct selected {
    uint64_t sample;
    uint64_t steps;     /* that the sample has, if the plan reads steps */
    int64_t first_step; /* of a window; negative where it starts with padding */
} selected;

selected selection_item(const selection *chosen, uint64_t item);

/* Tells this selection from any other of the same split. */
digest selection_digest(const selection *chosen);

/* Fills an empty buffer with tags as a pack stores them: trimmed and composed. If `tags` is NULL
 * the buffer stays without data, which stands for every sample. */
MUST_USE navpack_status selection_spell_tags(const char *const *tags, buffer *out,
                                             navpack_error *error);

/* Whether the cursor's sample has any of those tags. */
MUST_USE navpack_status selection_wants(cursor *at, const buffer *tags, arena *scratch,
                                        bool *wanted, navpack_error *error);

#endif
