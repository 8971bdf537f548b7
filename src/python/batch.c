/* Converts batches to Python objects. NumPy takes over each tensor's memory through
 * __array_interface__, because the buffer protocol is not in the stable ABI of Python 3.10. */
#include "python/native.h"

#include "base/dtype.h"
#include "reader/batch.h"

#define BUFFER_CAPSULE "navpack.tensor_buffer"

static void release_buffer(PyObject *owner)
{
    tensor_buffer_release(PyCapsule_GetPointer(owner, BUFFER_CAPSULE));
}

/* Adjacent entries that point to the same C string, as padding does, share one Python string. */
static PyObject *list_of_strings(const char *const *strings, int64_t count)
{
    PyObject *list = PyList_New(count), *item = NULL;
    for (int64_t i = 0; list && i < count; i++) {
        item = i > 0 && strings[i] == strings[i - 1] ? Py_NewRef(item)
                                                     : PyUnicode_FromString(strings[i]);
        if (!item || PyList_SetItem(list, i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *from_strings(const navpack_tensor *tensor)
{
    const char *const *strings = tensor->data;
    if (tensor->ndim == 1)
        return list_of_strings(strings, tensor->shape[0]);
    PyObject *rows = PyList_New(0);
    for (int64_t row = 0; rows && row < tensor->shape[0]; row++) {
        if (!native_append(rows,
                           list_of_strings(strings + row * tensor->shape[1], tensor->shape[1])))
            Py_CLEAR(rows);
    }
    return rows;
}

static PyObject *from_numbers(const navpack_tensor *tensor, tensor_buffer *memory)
{
    PyObject *owner = PyCapsule_New(memory, BUFFER_CAPSULE, release_buffer);
    if (!owner) {
        tensor_buffer_release(memory);
        return NULL;
    }
    PyObject *shape = PyTuple_New(tensor->ndim);
    for (int i = 0; shape && i < tensor->ndim; i++) {
        PyObject *size = PyLong_FromLongLong(tensor->shape[i]);
        if (!size || PyTuple_SetItem(shape, i, size) != 0)
            Py_CLEAR(shape);
    }
    PyObject *address = PyLong_FromVoidPtr(tensor->data);
    return Py_BuildValue("NNsNO", owner, address, dtype_name(tensor->dtype), shape,
                         native_allocator_owner(&memory->allocator, address));
}

PyObject *native_from_batch(navpack_batch *batch)
{
    PyObject *dict = PyDict_New();
    const navpack_tensor *tensor;
    for (size_t i = 0; dict && (tensor = navpack_batch_tensor_at(batch, i)); i++) {
        PyObject *item = tensor->dtype == NAVPACK_STRING
                             ? from_strings(tensor)
                             : from_numbers(tensor, batch_detach(batch, i));
        if (!item || PyDict_SetItemString(dict, tensor->name, item) != 0)
            Py_CLEAR(dict);
        Py_XDECREF(item);
    }
    navpack_batch_release(batch);
    return dict;
}
