/* navpack._native: the thin layer between the package and the C libraries. */
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <navpack/build.h>
#include <navpack/prepare.h>
#include <navpack/reader.h>

#include "base/arena.h"
#include "base/limits.h"

/* Each file's functions. */
extern PyMethodDef native_build_functions[], native_graph_functions[], native_option_functions[],
    native_pack_functions[], native_part_functions[], native_picture_functions[],
    native_reader_functions[], native_sample_functions[], native_score_functions[],
    native_verify_functions[], native_writer_functions[];

/* Sets the Python exception for an error, unless one is set already. Returns NULL. */
PyObject *native_raise(const navpack_error *error);

typedef struct native_parts {
    const char *packs[LIMIT_MIX_PARTS], *splits[LIMIT_MIX_PARTS];
    const double *weights;
    size_t count;
    int is_mix;
} native_parts;

/* Converters for PyArg_ParseTuple's "O&". Paths arrive as bytes, and so take "y". */
int native_to_pack(PyObject *handle, void *pack);
int native_to_address(PyObject *number, void *pointer);
/* From a list of pairs of a path and a split, whether they are a mix, and float64 bytes or None. */
int native_to_parts(PyObject *tuple, void *parts);

/* These four set an exception on failure. The results borrow the strings of their arguments. */

/* A tuple of strings as a list that ends in NULL; None as NULL. */
bool native_names(PyObject *tuple, arena *memory, const char *const **out);
bool native_reader_options(PyObject *dict, arena *memory, navpack_reader_options *out);
/* A list of (name, path or None, dtype, shape, address); an empty one as NULL. */
bool native_layers(PyObject *list, arena *memory, const navpack_layer **out);

/* `options` is a list of pairs of a name and bytes. `callback` may be None. */
navpack_builder *native_builder(PyObject *options, PyObject *callback);

/* The summary of a run that ended with `status`, as text or None; else its exception. */
PyObject *native_summary(const navpack_builder *builder, navpack_status status,
                         const navpack_error *error);

/* Appends `item` and releases it. False if it is NULL or cannot be appended. */
bool native_append(PyObject *list, PyObject *item);

typedef struct native_allocator native_allocator;

/* Fills in `out`, or sets an exception. The caller drops the result once its reader has closed. */
native_allocator *native_allocator_new(PyObject *callable, navpack_allocator *out);

/* These two accept NULL. The second raises what the callable raised, if it did, and says so. */
void native_allocator_drop(native_allocator *self);
bool native_allocator_raise(native_allocator *self);

/* The object that a native allocator gave for an address, else None. A borrowed reference. */
PyObject *native_allocator_owner(const navpack_allocator *allocator, PyObject *address);

/* Releases the batch. Gives a dict from each name to lists of strings, or to the tuple (owner,
 * address, dtype, shape, loan). Its owner keeps that one tensor's memory, and its loan is the
 * allocator's object, or None. */
PyObject *native_from_batch(navpack_batch *batch);

#endif
