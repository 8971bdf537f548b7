/* NumPy's .npy file. Callers add the file's name to errors. */
#ifndef CODEC_NPY_H
#define CODEC_NPY_H

#include "codec/ndarray.h"

bool npy_file_is(span bytes);

/* Describes an array of numbers or bools, whose data stays within `bytes`. */
MUST_USE navpack_status npy_file_read(span bytes, ndarray *out, navpack_error *error);

#endif
