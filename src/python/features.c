/* Reading and writing feature tables, behind navpack.Features and navpack.convert.features. */
#include "python/native.h"

#include "base/dtype.h"
#include "build/feature_writer.h"
#include "pack/graph_handle.h"

#define TABLE_CAPSULE "navpack.features"

static int to_table(PyObject *handle, void *table)
{
    *(navpack_features **)table = PyCapsule_GetPointer(handle, TABLE_CAPSULE);
    return *(navpack_features **)table != NULL;
}

static void destroy_table(PyObject *handle)
{
    navpack_features_close(PyCapsule_GetPointer(handle, TABLE_CAPSULE));
}

/* Returns the handle, the table's ID, the name of its type, and its shape as int64 bytes. */
static PyObject *features_open(PyObject *module, PyObject *arguments)
{
    const char *folder;
    navpack_features *table;
    navpack_error error;
    char id[DIGEST_TEXT_SIZE];
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y", &folder))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status = navpack_features_open(&table, folder, &error);
    PyEval_RestoreThread(thread);
    if (status != NAVPACK_OK)
        return native_raise(&error);
    PyObject *handle = PyCapsule_New(table, TABLE_CAPSULE, destroy_table);
    if (!handle) {
        navpack_features_close(table);
        return NULL;
    }
    return Py_BuildValue("Nssy#", handle, digest_format(id, table->id),
                         dtype_name(table->form.dtype), table->form.shape,
                         table->form.ndim * (Py_ssize_t)sizeof *table->form.shape);
}

static PyObject *features_key(PyObject *module, PyObject *arguments)
{
    const navpack_features *table;
    long long row;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&L", to_table, &table, &row))
        return NULL;
    return Py_BuildValue("s", navpack_features_key(table, row));
}

static PyObject *features_find(PyObject *module, PyObject *arguments)
{
    const navpack_features *table;
    const char *key;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&s", to_table, &table, &key))
        return NULL;
    return PyLong_FromLongLong(navpack_features_find(table, key));
}

static PyObject *features_check_graph(PyObject *module, PyObject *arguments)
{
    const navpack_features *table;
    const navpack_graph *graph;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_table, &table, native_to_graph, &graph))
        return NULL;
    return feature_table_check_graph(table, &graph->net, &error) == NAVPACK_OK
               ? Py_NewRef(Py_None)
               : native_raise(&error);
}

/* Takes a flat int64 array of rows, and an array with room for their values. If a graph follows,
 * the first array holds nodes. */
static PyObject *features_read(PyObject *module, PyObject *arguments)
{
    navpack_features *table;
    const navpack_graph *graph = NULL;
    native_array indices, out;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&O&|O&", to_table, &table, native_to_array, &indices,
                          native_to_array, &out, native_to_graph, &graph))
        return NULL;
    const int64_t *wanted = indices.tensor.data;
    const size_t count = (size_t)indices.tensor.shape[0];
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status =
        graph ? navpack_features_read_nodes(table, graph, wanted, count, out.tensor.data, &error)
              : navpack_features_read(table, wanted, count, out.tensor.data, &error);
    PyEval_RestoreThread(thread);
    return status == NAVPACK_OK ? Py_NewRef(Py_None) : native_raise(&error);
}

/* Adds one (location, key, array) to the writer. A data error gets the location as its prefix. */
static navpack_status add_row(feature_writer *writer, PyObject *item, navpack_error *error)
{
    const char *location, *key;
    native_array row;
    if (!PyArg_ParseTuple(item, "ysO&", &location, &key, native_to_array, &row))
        return NAVPACK_ERROR_CANCELLED;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status = feature_writer_add(writer, key, &row.tensor, error);
    PyEval_RestoreThread(thread);
    if (status == NAVPACK_ERROR_DATA)
        error_prefix(error, "%s", location);
    return status;
}

/* If the iterator raises, its exception stays set, and native_raise keeps it. */
static navpack_status write_rows(feature_writer *writer, PyObject *rows, navpack_error *error)
{
    for (PyObject *item; (item = PyIter_Next(rows));) {
        const navpack_status status = add_row(writer, item, error);
        Py_DECREF(item);
        TRY(status);
    }
    if (PyErr_Occurred())
        return NAVPACK_ERROR_CANCELLED;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status = feature_writer_publish(writer, error);
    PyEval_RestoreThread(thread);
    return status;
}

/* Takes the table's folder, whether to replace a table there, and an iterator of rows for
 * add_row. */
static PyObject *features_write(PyObject *module, PyObject *arguments)
{
    const char *folder;
    int overwrite;
    PyObject *rows;
    feature_writer writer;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "ypO", &folder, &overwrite, &rows))
        return NULL;
    navpack_status status = feature_writer_open(&writer, folder, overwrite, &error);
    if (status == NAVPACK_OK)
        status = write_rows(&writer, rows, &error);
    feature_writer_close(&writer);
    return status == NAVPACK_OK ? Py_NewRef(Py_None) : native_raise(&error);
}

PyMethodDef native_feature_functions[] = {
    {"features_open", features_open, METH_VARARGS, NULL},
    {"features_key", features_key, METH_VARARGS, NULL},
    {"features_find", features_find, METH_VARARGS, NULL},
    {"features_check_graph", features_check_graph, METH_VARARGS, NULL},
    {"features_read", features_read, METH_VARARGS, NULL},
    {"features_write", features_write, METH_VARARGS, NULL},
    {0},
};
