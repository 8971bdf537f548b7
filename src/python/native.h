/* navpack._native: the thin layer between the Python package and the C libraries.
 *
 * The package converts its callers' values first, so paths arrive here as bytes, and arrays as
 * contiguous NumPy arrays. navpack/_native.pyi has the signature of each function. */
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <navpack/build.h>
#include <navpack/prepare.h>
#include <navpack/reader.h>

#include "base/arena.h"
#include "base/limits.h"

/* Each source file has a table of its functions, and module.c adds them all to the module. */
extern PyMethodDef native_build_functions[], native_feature_functions[], native_graph_functions[],
    native_option_functions[], native_pack_functions[], native_picture_functions[],
    native_reader_functions[], native_record_functions[], native_sample_functions[],
    native_score_functions[], native_simulator_functions[], native_writer_functions[];

/* Sets the Python exception for an error, unless one is set already. Returns NULL. */
PyObject *native_raise(const navpack_error *error);

/* Appends `item` to the list, and releases it. Returns false if it is NULL or cannot be appended.
 */
bool native_append(PyObject *list, PyObject *item);

/* A NumPy array's memory. It is valid for as long as the Python object is. */
typedef struct native_array {
    navpack_tensor tensor; /* its `data` is NULL for None; its type is NAVPACK_STRING if unknown */
    char dtype[32];        /* NumPy's name of the type, for error messages */
} native_array;

/* Converters for PyArg_ParseTuple's "O&". They fill in a navpack_pack *, a navpack_graph * and a
 * native_array. */
int native_to_pack(PyObject *handle, void *pack);
int native_to_graph(PyObject *handle, void *graph);
int native_to_array(PyObject *array_or_none, void *out);

/* The next four functions set an exception if they fail. Their results point into the strings and
 * arrays of their arguments. */

/* Converts a tuple of strings to a list that ends in NULL, and None to NULL. */
bool native_names(PyObject *tuple, arena *memory, const char *const **out);

/* Converts and checks the dict that _options.py's ReaderOptions makes. */
bool native_reader_options(PyObject *dict, arena *memory, navpack_reader_options *out);

/* Converts a list of (name, path or None, array or None), and an empty list to NULL. */
bool native_layers(PyObject *list, arena *memory, const navpack_layer **out);

/* `options` is a list of pairs of a name and bytes. `callback` reports progress, or is None. */
navpack_builder *native_builder(PyObject *options, PyObject *callback);

/* Returns the summary of a build as JSON text or None, or raises if `status` is a failure. */
PyObject *native_summary(const navpack_builder *builder, navpack_status status,
                         const navpack_error *error);

typedef struct native_allocator native_allocator;

/* Makes `out` call the Python callable, or sets an exception. The caller drops the result once the
 * reader is closed. It then lives on until the last of its allocations is released. */
native_allocator *native_allocator_new(PyObject *callable, navpack_allocator *out);
void native_allocator_drop(native_allocator *self); /* accepts NULL */

/* If the callable has raised an exception, raises it now and returns true. Accepts NULL. */
bool native_allocator_raise(native_allocator *self);

/* Returns the object that the callable gave for an address, or None. It is a borrowed reference. */
PyObject *native_allocator_owner(const navpack_allocator *allocator, PyObject *address);

/* Converts a batch to a dict by tensor name, and releases the batch. A tensor of strings becomes a
 * list. Any other becomes the tuple (owner, address, dtype, shape, allocation): `owner` keeps that
 * tensor's memory alive, and `allocation` is the object from the caller's allocator, or None. */
PyObject *native_from_batch(navpack_batch *batch);

#endif
