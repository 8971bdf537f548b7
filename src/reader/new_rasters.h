/* For prepare.c: a new input's map and layers, in the forms that a pack would have them in. */
#ifndef READER_NEW_RASTERS_H
#define READER_NEW_RASTERS_H

#include <navpack/prepare.h>

#include "pack/manifest.h"
#include "raster/fit.h"
#include "raster/frame.h"
#include "raster/pyramid.h"

/* Zero it to start, and give `ground` its bounds. */
typedef struct new_rasters {
    frame ground;
    pyramid
        pyramids[1 + LIMIT_LAYERS]; /* the map's, then the layers', as single_sample takes them */
    tiles_name names[1 + LIMIT_LAYERS];
    buffer files[1 + LIMIT_LAYERS];
    fit_scratch fitting;
    arena memory;
} new_rasters;

/* Sets the cells of the map and the layers, if the input has those. */
MUST_USE navpack_status new_rasters_load(new_rasters *self, const manifest *pack,
                                         const navpack_input *input, span *cells,
                                         navpack_error *error);

/* Makes the map's smaller levels, which only a crop needs. */
MUST_USE navpack_status new_rasters_complete_map(new_rasters *self, navpack_error *error);

void new_rasters_free(new_rasters *self);

#endif
