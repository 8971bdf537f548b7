/* One split of a pack on the disk, as a dataset. */
#ifndef DATASET_PACK_SPLIT_H
#define DATASET_PACK_SPLIT_H

#include "dataset/selection.h"
#include "pack/manifest.h"

/* On failure `*out` is NULL. */
MUST_USE navpack_status pack_split_open(dataset **out, const char *folder, const char *name,
                                        navpack_error *error);

/* The same, for a pack that is already loaded. The pack must outlive the dataset. */
MUST_USE navpack_status pack_split_over(dataset **out, const manifest *pack, const char *name,
                                        navpack_error *error);

/* Opens a split, visits the chosen samples as selection_walk does, and closes it. */
MUST_USE navpack_status pack_split_walk(const manifest *pack, const char *name,
                                        const selection *chosen, const sample_walk *walk,
                                        navpack_error *error);

#endif
