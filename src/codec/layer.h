/* A layer's values, from a file or a caller's array. Callers add its name to errors. */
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

/* Checks the array's type and shape. The layer borrows its data. */
MUST_USE navpack_status layer_of_array(const navpack_tensor *array, layer *out,
                                       navpack_error *error);

/* Takes a PNG, PGM, PPM or .npy file. The values are in `memory`, or within `file`. */
MUST_USE navpack_status layer_decode(span file, arena *memory, layer *out, navpack_error *error);

#endif
