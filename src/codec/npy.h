/* Reads NumPy's .npy files. Callers add the file's name to errors. */
#ifndef CODEC_NPY_H
#define CODEC_NPY_H

#include "codec/ndarray.h"

/* Returns whether the bytes start with the .npy signature. */
bool npy_file_is(span bytes);

/* Parses a file that holds numbers or bools. `out->data` points into `bytes`. */
MUST_USE navpack_status npy_file_read(span bytes, ndarray *out, navpack_error *error);

#endif
