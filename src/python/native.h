/* navpack._native: the thin layer between the package and the C libraries. */
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <navpack/reader.h>

#include "base/common.h"

/* Each file's functions. */
extern PyMethodDef native_build_functions[], native_pack_functions[], native_reader_functions[];

/* Sets the Python exception for an error, unless one is set already. Returns NULL. */
PyObject *native_raise(const navpack_error *error);

/* Converters for PyArg_ParseTuple's "O&". Paths arrive as bytes, and so take "y". */
int native_to_pack(PyObject *handle, void *pack);

/* Appends `item` and releases it. False if it is NULL or cannot be appended. */
bool native_append(PyObject *list, PyObject *item);

/* Releases the batch. Gives a dict from each name to lists of strings, or to the tuple (owner,
 * address, dtype, shape), whose owner keeps that one tensor's memory. */
PyObject *native_from_batch(navpack_batch *batch);

#endif
