/* NumPy's arrays and scalars, as the pickles of NumPy 1.x and 2.x record them. */
#ifndef CODEC_NDARRAY_H
#define CODEC_NDARRAY_H

#include "codec/pickle.h"

typedef struct ndarray {
    char kind; /* NumPy's letter: b, i, u, f, U, or O for objects */
    bool big_endian;
    size_t item_bytes;
    int ndim; /* 0 for a scalar */
    size_t count;
    size_t shape[NAVPACK_MAX_DIMS];
    size_t strides[NAVPACK_MAX_DIMS]; /* in items */
    const uint8_t *data;
    const value *objects; /* for kind O: a list, in C order */
} ndarray;

/* Works out `count` and `strides` from the shape. False if they overflow. */
MUST_USE bool ndarray_lay_out(ndarray *array, bool fortran);

bool ndarray_is(const value *item);

/* Loads an array or scalar, for which ndarray_is holds. */
MUST_USE navpack_status ndarray_load(const pickle *file, const value *item, ndarray *out,
                                     navpack_error *error);

bool ndarray_is_numeric(const ndarray *array);

/* Copies the element that is number `index` in C order, in the machine's byte order. */
void ndarray_copy_item(const ndarray *array, size_t index, void *out);

/* False for the types that a pack cannot hold: text, objects and long doubles. */
MUST_USE bool ndarray_dtype(const ndarray *array, navpack_dtype *out);

/* A numeric array's elements in C order and the machine's byte order. NULL if memory runs out. */
const void *ndarray_in_c_order(const ndarray *array, arena *memory);

/* Element number `index` of a numeric array, exactly. */
long double ndarray_number(const ndarray *array, size_t index);

/* Turns a long string or a NumPy scalar, in place, into plain text or a number, and leaves any
 * other value, and NULL, as it is. `file` may be NULL for a tree that came from JSON. */
MUST_USE navpack_status ndarray_simplify(const pickle *file, const value *item,
                                         navpack_error *error);

#endif
