/* A caller's layers, as the C library takes them. */
#include "python/native.h"

#include "base/dtype.h"

static bool read_layer(PyObject *tuple, navpack_layer *out, navpack_tensor *array)
{
    const char *dtype;
    PyObject *shape;
    Py_ssize_t unused;
    if (!PyArg_ParseTuple(tuple, "sz#sO!O&", &out->name, &out->path, &unused, &dtype, &PyTuple_Type,
                          &shape, native_to_address, &array->data))
        return false;
    if (!dtype_from_name(dtype, &array->dtype))
        array->dtype = NAVPACK_STRING;
    array->ndim = (int32_t)PyTuple_Size(shape);
    for (int i = 0; i < MIN(array->ndim, NAVPACK_MAX_DIMS); i++)
        array->shape[i] = PyLong_AsLongLong(PyTuple_GetItem(shape, i));
    out->array = array;
    return !PyErr_Occurred();
}

bool native_layers(PyObject *list, arena *memory, const navpack_layer **out)
{
    const size_t count = (size_t)PyList_Size(list);
    navpack_layer *layers = ARENA_NEW(memory, navpack_layer, count + 1);
    navpack_tensor *arrays = ARENA_NEW(memory, navpack_tensor, count + 1);
    if (!layers || !arrays)
        return PyErr_NoMemory() != NULL;
    *out = count > 0 ? layers : NULL;
    for (size_t i = 0; i < count; i++) {
        if (!read_layer(PyList_GetItem(list, (Py_ssize_t)i), &layers[i], &arrays[i]))
            return false;
    }
    return true;
}
