/* Reads a map layer, which is an array of numbers for each pixel, from a file or from a caller's
 * array. Callers add the layer's name to errors. */
#ifndef CODEC_LAYER_H
#define CODEC_LAYER_H

#include <navpack/reader.h>

#include "base/arena.h"
#include "codec/image.h"

typedef struct layer {
    navpack_dtype dtype;
    int depth; /* C of an (H, W, C) array, or 0 for (H, W) */
    image values;
} layer;

/* Checks the array's type and shape, and makes a layer that points to its data without copying. */
MUST_USE navpack_status layer_of_array(const navpack_tensor *array, layer *out,
                                       navpack_error *error);

/* Decodes a PNG, PGM, PPM or .npy file. The layer's values are either allocated in `memory` or
 * point into `file`, so both must outlive the layer. */
MUST_USE navpack_status layer_decode(span file, arena *memory, layer *out, navpack_error *error);

#endif
