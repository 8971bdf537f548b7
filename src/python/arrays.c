/* Converts NumPy arrays for the C libraries, without copying. It reads __array_interface__, because
 * the buffer protocol is not in the stable ABI of Python 3.10. */
#include "python/native.h"

#include <stdio.h>

#include "base/dtype.h"

static bool read_interface(PyObject *interface, navpack_tensor *out)
{
    PyObject *data = PyDict_GetItemString(interface, "data"), *address, *read_only;
    PyObject *shape = PyDict_GetItemString(interface, "shape");
    if (!data || !shape || PyDict_GetItemString(interface, "strides") != Py_None) {
        PyErr_SetString(PyExc_TypeError, "expected a contiguous array");
        return false;
    }
    if (!PyArg_ParseTuple(data, "OO", &address, &read_only))
        return false;
    out->data = PyLong_AsVoidPtr(address);
    /* The C libraries refuse an array with too many dimensions, and say so. */
    out->ndim = (int32_t)PyTuple_Size(shape);
    for (int i = 0; i < MIN(out->ndim, NAVPACK_MAX_DIMS); i++)
        out->shape[i] = PyLong_AsLongLong(PyTuple_GetItem(shape, i));
    return !PyErr_Occurred();
}

static bool read_dtype(PyObject *array, native_array *out)
{
    PyObject *dtype = PyObject_GetAttrString(array, "dtype");
    PyObject *name = dtype ? PyObject_GetAttrString(dtype, "name") : NULL;
    const char *text = name ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    if (text)
        snprintf(out->dtype, sizeof out->dtype, "%s", text);
    Py_XDECREF(name);
    Py_XDECREF(dtype);
    if (!dtype_from_name(out->dtype, &out->tensor.dtype))
        out->tensor.dtype = NAVPACK_STRING;
    return text != NULL;
}

int native_to_array(PyObject *array_or_none, void *out)
{
    native_array *array = out;
    *array = (native_array){0};
    if (array_or_none == Py_None)
        return true;
    PyObject *interface = PyObject_GetAttrString(array_or_none, "__array_interface__");
    const bool converted =
        interface && read_interface(interface, &array->tensor) && read_dtype(array_or_none, array);
    Py_XDECREF(interface);
    return converted;
}

bool native_layers(PyObject *list, arena *memory, const navpack_layer **out)
{
    const size_t count = (size_t)PyList_Size(list);
    navpack_layer *layers = ARENA_NEW(memory, navpack_layer, count + 1);
    native_array *arrays = ARENA_NEW(memory, native_array, count + 1);
    if (!layers || !arrays)
        return PyErr_NoMemory() != NULL;
    *out = count > 0 ? layers : NULL;
    for (size_t i = 0; i < count; i++) {
        Py_ssize_t path_size;
        layers[i].array = &arrays[i].tensor;
        if (!PyArg_ParseTuple(PyList_GetItem(list, (Py_ssize_t)i), "sz#O&", &layers[i].name,
                              &layers[i].path, &path_size, native_to_array, &arrays[i]))
            return false;
    }
    return true;
}
