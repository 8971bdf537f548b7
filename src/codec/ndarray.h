/* Reads NumPy arrays and scalars from the pickles that NumPy 1.x and 2.x write. */
#ifndef CODEC_NDARRAY_H
#define CODEC_NDARRAY_H

#include "codec/pickle.h"

typedef struct ndarray {
    char kind; /* NumPy's dtype.kind: b, i, u, f, U (text) or O (objects) */
    bool big_endian;
    size_t item_bytes;
    int ndim;     /* 0 for a scalar */
    size_t count; /* number of elements */
    size_t shape[NAVPACK_MAX_DIMS];
    size_t strides[NAVPACK_MAX_DIMS]; /* in elements, not bytes */
    const uint8_t *data;
    const value *objects; /* for kind O: the list of elements, in C order */
} ndarray;

/* Computes `count` and `strides` from the shape, in C or Fortran order. Returns false on
 * overflow. */
MUST_USE bool ndarray_lay_out(ndarray *array, bool fortran);

/* Returns whether `item` is a pickled NumPy array or scalar. */
bool ndarray_is(const value *item);

/* Loads the NumPy array or scalar `item`, reading its data from the file if necessary. */
MUST_USE navpack_status ndarray_load(const pickle *file, const value *item, ndarray *out,
                                     navpack_error *error);

bool ndarray_is_numeric(const ndarray *array);

/* Copies element `index`, counted in C order, to `out`, converting it to the machine's byte
 * order. */
void ndarray_copy_item(const ndarray *array, size_t index, void *out);

/* Finds the array's dtype. Returns false for types that a pack cannot hold: text, objects and long
 * doubles. */
MUST_USE bool ndarray_dtype(const ndarray *array, navpack_dtype *out);

/* Returns a numeric array's elements in C order and in the machine's byte order. They are copied to
 * `memory` only if they need converting. Returns NULL if memory runs out. */
const void *ndarray_in_c_order(const ndarray *array, arena *memory);

/* Returns element `index`, counted in C order, of a numeric array. The result is exact where long
 * double has a 64-bit significand or more. */
long double ndarray_number(const ndarray *array, size_t index);

/* If `item` is a NumPy scalar, or a long string that is still in the file, converts it in place to
 * a plain number or text. Any other value, including NULL, is left unchanged. `file` may be NULL
 * for a tree that came from JSON. */
MUST_USE navpack_status ndarray_simplify(const pickle *file, const value *item,
                                         navpack_error *error);

#endif
