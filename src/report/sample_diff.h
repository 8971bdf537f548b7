/* Compares two samples of two packs by what they mean: words and not their ids, pixels and not how
 * they are stored, nodes' ids and not their indices. */
#ifndef REPORT_SAMPLE_DIFF_H
#define REPORT_SAMPLE_DIFF_H

#include "dataset/dataset.h"
#include "dataset/rasters.h"

/* One of the two packs, and the split that is being compared. */
typedef struct diff_side {
    const manifest *pack;
    nav_graph graph; /* empty unless the packs' graphs differ */
    raster_reader rasters;
    dataset *samples; /* NULL if the pack lacks the split */
    dataset_cursor *cursor;
    uint64_t number; /* of the current sample */
    span cells[MAX_FIELDS];
    arena memory;
    buffer steps;
} diff_side;

typedef struct sample_differ {
    diff_side sides[2];
    /* Maps the names of two tile files to 1 if their pixels differ, and to 2 if they do not. */
    hash_map tile_verdicts;
    string_list changed;
} sample_differ;

/* Compares the sides' samples `number`. Sets `changed` to the names of what differs. */
MUST_USE navpack_status sample_diff(sample_differ *state, navpack_error *error);

#endif
