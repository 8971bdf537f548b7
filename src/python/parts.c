/* What a reader reads, as Python describes it: a split of one pack, or the parts of a mix. */
#include "python/native.h"

#include "dataset/mix.h"

int native_to_parts(PyObject *tuple, void *parts)
{
    native_parts *out = parts;
    PyObject *list, *weights;
    if (!PyArg_ParseTuple(tuple, "O!pO", &PyList_Type, &list, &out->is_mix, &weights))
        return 0;
    out->count = (size_t)PyList_Size(list);
    out->weights = weights == Py_None ? NULL : (const void *)PyBytes_AsString(weights);
    for (size_t i = 0; i < MIN(out->count, LIMIT_MIX_PARTS) && !PyErr_Occurred(); i++)
        PyArg_ParseTuple(PyList_GetItem(list, (Py_ssize_t)i), "ys", &out->packs[i],
                         &out->splits[i]);
    return !PyErr_Occurred();
}

/* Raises unless the parts can be mixed. */
static PyObject *mix_check(PyObject *module, PyObject *tuple)
{
    native_parts parts;
    dataset *all;
    navpack_error error;
    (void)module;
    if (!native_to_parts(tuple, &parts))
        return NULL;
    if (mix_open(&all, parts.packs, parts.splits, parts.weights, parts.count, &error) != NAVPACK_OK)
        return native_raise(&error);
    dataset_close(all);
    Py_RETURN_NONE;
}

PyMethodDef native_part_functions[] = {
    {"mix_check", mix_check, METH_O, NULL},
    {0},
};
