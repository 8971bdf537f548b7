/* Finds what a copy of a pack lacks. */
#include "python/native.h"

#include "os/resources.h"
#include "pack/verify.h"

/* The name of the data folder, and the size of its files, from the manifest alone. */
static PyObject *pack_data(PyObject *module, PyObject *arguments)
{
    const char *folder;
    manifest *pack;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y", &folder))
        return NULL;
    if (manifest_load(&pack, folder, &error) != NAVPACK_OK)
        return native_raise(&error);
    PyObject *result = Py_BuildValue("sK", file_base_name(pack->data_folder),
                                     (unsigned long long)manifest_data_bytes(pack));
    manifest_free(pack);
    return result;
}

static void note_fault(const char *name, const navpack_error *fault, void *list)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred())
        native_append(list, Py_BuildValue("yy", name, fault->message));
    PyGILState_Release(state);
}

static navpack_status heed_signals(double fraction, void *list, navpack_error *error)
{
    (void)fraction, (void)list;
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool stop = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    PyGILState_Release(state);
    return stop ? FAIL(error, NAVPACK_ERROR_CANCELLED, "cancelled") : NAVPACK_OK;
}

/* A list of the name and the message of each file that is damaged or missing. */
static PyObject *pack_faults(PyObject *module, PyObject *arguments)
{
    const char *folder;
    manifest *pack;
    navpack_error error;
    (void)module;
    PyObject *list = PyArg_ParseTuple(arguments, "y", &folder) ? PyList_New(0) : NULL;
    if (!list)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    navpack_status status = manifest_load(&pack, folder, &error);
    if (status == NAVPACK_OK)
        status = verify_pack(pack, cpu_count(), &(verify_listener){note_fault, heed_signals, list},
                             &error);
    manifest_free(pack);
    PyEval_RestoreThread(thread);
    if (status == NAVPACK_OK && !PyErr_Occurred())
        return list;
    Py_DECREF(list);
    return native_raise(&error);
}

PyMethodDef native_verify_functions[] = {
    {"pack_data", pack_data, METH_VARARGS, NULL},
    {"pack_faults", pack_faults, METH_VARARGS, NULL},
    {0},
};
