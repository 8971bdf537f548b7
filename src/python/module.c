/* Creates the module, and has the small helpers that all of its files use. */
#include "python/native.h"

PyObject *native_raise(const navpack_error *error)
{
    if (PyErr_Occurred())
        return NULL;
    if (error->code == NAVPACK_ERROR_MEMORY)
        return PyErr_Format(PyExc_MemoryError, "%s", error->message);
    PyObject *errors = PyImport_ImportModule("navpack._errors");
    const char *name = error->code == NAVPACK_ERROR_USAGE ? "UsageError" : "Error";
    PyObject *type = errors ? PyObject_GetAttrString(errors, name) : NULL;
    if (type)
        PyErr_Format(type, "%s", error->message);
    Py_XDECREF(type);
    Py_XDECREF(errors);
    return NULL;
}

bool native_append(PyObject *list, PyObject *item)
{
    const bool appended = list && item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "navpack._native", .m_size = -1};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    PyMethodDef *const tables[] = {
        native_build_functions,  native_feature_functions,   native_graph_functions,
        native_option_functions, native_pack_functions,      native_picture_functions,
        native_reader_functions, native_record_functions,    native_sample_functions,
        native_score_functions,  native_simulator_functions, native_writer_functions};
    PyObject *module = PyModule_Create(&definition);
    bool filled = module && PyModule_AddStringConstant(module, "version", navpack_version()) == 0;
    for (size_t i = 0; filled && i < COUNT_OF(tables); i++)
        filled = PyModule_AddFunctions(module, tables[i]) == 0;
    if (!filled)
        Py_CLEAR(module);
    return module;
}
