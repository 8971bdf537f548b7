/* navpack.build and navpack.merge, and the tables of their options. */
#include "python/native.h"

#include "build/builder.h"
#include "build/config.h"
#include "build/trainer_options.h"

/* The build's progress callback. It is called without the GIL, on the thread that started the
 * build. Any exception cancels the build, including KeyboardInterrupt. */
static bool report(const navpack_progress *progress, void *callback)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    bool going = PyErr_CheckSignals() == 0;
    if (going && callback != Py_None) {
        PyObject *result = PyObject_CallFunction(callback, "sdK", progress->phase,
                                                 progress->fraction, progress->samples);
        going = result != NULL;
        Py_XDECREF(result);
    }
    PyGILState_Release(state);
    return going;
}

static bool configure(navpack_builder *builder, PyObject *options)
{
    for (Py_ssize_t i = 0; i < PyList_Size(options); i++) {
        const char *name, *text;
        navpack_error error;
        if (!PyArg_ParseTuple(PyList_GetItem(options, i), "sy", &name, &text))
            return false;
        if (navpack_builder_set(builder, name, text, &error) != NAVPACK_OK)
            return native_raise(&error) != NULL;
    }
    return !PyErr_Occurred();
}

navpack_builder *native_builder(PyObject *options, PyObject *callback)
{
    navpack_builder *builder = navpack_builder_new();
    if (!builder)
        return (void *)PyErr_NoMemory();
    navpack_builder_on_progress(builder, report, callback);
    if (configure(builder, options))
        return builder;
    navpack_builder_free(builder);
    return NULL;
}

PyObject *native_summary(const navpack_builder *builder, navpack_status status,
                         const navpack_error *error)
{
    if (status != NAVPACK_OK)
        return native_raise(error);
    /* Ctrl-C may have come while a finished build was deleting old files. */
    return PyErr_Occurred() ? NULL : Py_BuildValue("z", navpack_builder_summary(builder));
}

static PyObject *build(PyObject *module, PyObject *arguments)
{
    PyObject *options, *callback;
    int merging = false;
    navpack_error error;
    (void)module;
    navpack_builder *builder = PyArg_ParseTuple(arguments, "OO|p", &options, &callback, &merging)
                                   ? native_builder(options, callback)
                                   : NULL;
    if (!builder)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status = merging ? navpack_builder_merge(builder, NULL, &error)
                                          : navpack_builder_run(builder, NULL, NULL, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = native_summary(builder, status, &error);
    navpack_builder_free(builder);
    return result;
}

static PyObject *list_options(const option *entries)
{
    static const char *const kinds[] = {
        [OPTION_FLAG] = "bool", [OPTION_INTEGER] = "int", [OPTION_REAL] = "float",
        [OPTION_TEXT] = "str",  [OPTION_CHOICE] = "str",  [OPTION_SHARD] = "str",
        [OPTION_CONFIG] = "str"};
    PyObject *list = PyList_New(0);
    for (const option *entry = entries; list && entry->name; entry++) {
        if (!native_append(list, Py_BuildValue("sszz", entry->name, kinds[entry->kind],
                                               entry->initial, entry->help)))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *option_tables(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return Py_BuildValue("NN", list_options(build_option_table()),
                         list_options(trainer_option_table));
}

static navpack_status collect_pair(const char *name, const char *text, void *list,
                                   navpack_error *error)
{
    return native_append(list, Py_BuildValue("sz", name, text)) ? NAVPACK_OK : FAIL_MEMORY(error);
}

static PyObject *read_config(PyObject *module, PyObject *arguments)
{
    const char *path;
    navpack_error error;
    (void)module;
    PyObject *pairs = PyArg_ParseTuple(arguments, "y", &path) ? PyList_New(0) : NULL;
    if (pairs && config_read(path, collect_pair, pairs, &error) != NAVPACK_OK) {
        Py_DECREF(pairs);
        return native_raise(&error);
    }
    return pairs;
}

PyMethodDef native_build_functions[] = {
    {"build", build, METH_VARARGS, NULL},
    {"option_tables", option_tables, METH_NOARGS, NULL},
    {"read_config", read_config, METH_VARARGS, NULL},
    {0},
};
