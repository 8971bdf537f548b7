/* One sample in memory, as a dataset, so that the reader's own code can make a batch of it. */
#ifndef DATASET_SINGLE_SAMPLE_H
#define DATASET_SINGLE_SAMPLE_H

#include "dataset/dataset.h"
#include "pack/manifest.h"

typedef struct single_sample {
    dataset base;
    dataset_cursor cursor;
    storage storage;
    const vocabulary *words;
    const span *cells;
    /* The caller sets this if any cell names tiles. The first byte of such a name is an index into
     * this array. */
    const pyramid *rasters;
} single_sample;

/* The sample gets the schema and settings of the pack `like`. `cells` has an entry for each field,
 * with NULL data where the sample lacks the field. The cell of FIELD_MAP holds the map's pixels.
 * Nothing is copied. */
dataset *single_sample_init(single_sample *self, const manifest *like, const vocabulary *words,
                            const span *cells);

#endif
